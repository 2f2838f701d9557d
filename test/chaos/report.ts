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

/** A provider that deduplicates can always be asked, so it leaves no room for doubt. */
const uncertainBound = ({ contender, inFlightAtKills, droppedReplies }: Result) =>
  contender.provider === "microi" ? 0 : inFlightAtKills + droppedReplies;

function jobs(label: string, matches: (finding: Finding) => boolean, limit?: Row["limit"]): Row {
  const found = ({ findings }: Result) => findings.filter(matches);
  const examples = (result: Result) => found(result).map((finding) => JSON.stringify(finding));
  return { label, count: (result) => found(result).length, limit, examples };
}

const ROWS: Row[] = [
  jobs("Accepted", () => true),
  jobs("Succeeded", ({ status }) => status === "Succeeded"),
  jobs("Paid twice", ({ bills }) => bills > 1, none),
  jobs("Accepted but lost", ({ status }) => status === "Lost", none),
  jobs("Left Pending", ({ status }) => status === "Pending", none),
  jobs("Webhooks missing", ({ wasAnnounced }) => !wasAnnounced, none),
  jobs("Failed", ({ status }) => status === "Failed", none),
  jobs("Uncertain", ({ status }) => status === "Uncertain", uncertainBound),
  { label: "Usage less receipts (millionths)", count: ({ books }) => books?.usageGap ?? NaN, limit: none },
  { label: "Left reserved (millionths)", count: ({ books }) => books?.reserved ?? NaN, limit: none },
  { label: "Calls in flight at the kills", count: ({ inFlightAtKills }) => inFlightAtKills },
  { label: "Dropped replies", count: ({ droppedReplies }) => droppedReplies },
  { label: "Crashes", count: ({ crashes }) => crashes.length, limit: none, examples: ({ crashes }) => crashes },
];

function cell({ count, limit }: Row, result: Result) {
  if (Number.isNaN(count(result))) return "";
  const showsBound = limit === uncertainBound && result.contender.hasTargets;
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
