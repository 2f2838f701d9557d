import { markdownTable } from "../support/table.ts";
import type { Finding } from "./audit.ts";
import type { Result } from "./trial.ts";

const EXAMPLES = 3;

interface Row {
  label: string;
  count(result: Result): number;
  /** The most that Onetake may have. */
  limit?(result: Result): number;
  examples?(result: Result): string[];
}

const none = () => 0;

/** With a history, a result that was made is found. Nobody can tell that a killed sender's call was never made. */
const undeliveredBound = ({ contender, inFlightAtKills, droppedReplies }: Result) =>
  contender.provider === "openai" ? inFlightAtKills + droppedReplies : 0;

/** A provider that deduplicates can always be asked, so it leaves no room for doubt. */
const personBound = (result: Result) =>
  result.contender.provider === "elevenlabs" ? result.inFlightAtKills : undeliveredBound(result);

const undelivered = ({ bills, status }: Finding) => bills - Number(status === "Succeeded");

function jobs(label: string, matches: (finding: Finding) => boolean, limit?: Row["limit"]): Row {
  const found = ({ findings }: Result) => findings.filter(matches);
  const examples = (result: Result) => found(result).map((finding) => JSON.stringify(finding));
  return { label, count: (result) => found(result).length, limit, examples };
}

const ROWS: Row[] = [
  jobs("Accepted", () => true),
  jobs("Succeeded", ({ status }) => status === "Succeeded"),
  jobs("Paid twice", ({ bills }) => bills > 1, none),
  {
    ...jobs("Paid for and not delivered", (finding) => undelivered(finding) > 0, undeliveredBound),
    count: ({ findings }) => findings.reduce((sum, finding) => sum + undelivered(finding), 0),
  },
  jobs("Needing a person", ({ status }) => status === "Uncertain", personBound),
  jobs("Accepted but lost", ({ status }) => status === "Lost", none),
  jobs("Left Pending", ({ status }) => status === "Pending", none),
  jobs("Webhooks missing", ({ wasAnnounced }) => !wasAnnounced, none),
  jobs("Failed", ({ status }) => status === "Failed", none),
  { label: "Usage less receipts (millionths)", count: ({ books }) => books?.usageGap ?? NaN, limit: none },
  { label: "Left reserved (millionths)", count: ({ books }) => books?.reserved ?? NaN, limit: none },
  { label: "Calls out when their process was killed", count: ({ inFlightAtKills }) => inFlightAtKills },
  { label: "Dropped replies", count: ({ droppedReplies }) => droppedReplies },
  { label: "Late replies", count: ({ lateReplies }) => lateReplies },
  { label: "Crashes", count: ({ crashes }) => crashes.length, limit: none, examples: ({ crashes }) => crashes },
];

function cell({ count, limit }: Row, result: Result) {
  if (Number.isNaN(count(result))) return "";
  const showsBound = result.contender.hasTargets && limit && limit(result) > 0;
  return showsBound ? `${count(result)} (at most ${limit(result)})` : `${count(result)}`;
}

export const toTable = (results: Result[]) =>
  markdownTable(
    ["", ...results.map(({ contender }) => contender.name)],
    ROWS.map((row) => [row.label, ...results.map((result) => cell(row, result))]),
  );

export function missedTargets(result: Result) {
  if (!result.contender.hasTargets) return [];
  return ROWS.flatMap(({ label, count, limit, examples }) => {
    if (!limit || count(result) <= limit(result)) return [];
    const heading = `${result.contender.name}: "${label}" is ${count(result)}, and may be at most ${limit(result)}.`;
    return [[heading, ...(examples?.(result).slice(0, EXAMPLES) ?? [])].join("\n  ")];
  });
}
