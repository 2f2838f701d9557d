import { OnetakeError } from "@onetake/client";
import type { Quote } from "@onetake/contracts";
import { readBytes, SetupError } from "@onetake/input";
import { readScript } from "@onetake/manuscript";
import { connect } from "../remote/connect.ts";
import { fieldsOf, type FinishingOptions } from "../remote/finishing.ts";
import { excerpt, table } from "../remote/format.ts";
import { AUDIO_FORMATS, beside, formatOf } from "../remote/output-file.ts";
import { produce } from "../remote/produce.ts";
import { describeUnread } from "../remote/report.ts";
import { projectNamedAfter, type RunOptions } from "../remote/run.ts";

interface DialogueOptions extends RunOptions, FinishingOptions {
  voice?: string[];
  skip?: string[];
  retake?: string[];
}

const LISTED_TURNS = 60;

export async function dialogue(path: string, options: DialogueOptions): Promise<void> {
  const format = formatOf(options.out, AUDIO_FORMATS);
  const { encoding } = options;
  const { script, settings, unread } = await readScript({ name: path, bytes: readBytes(path), encoding });
  const voiceMapping = { ...settings.voices, ...parseCast(options) };
  const retake = options.retake && parseTurns(options.retake.join(","));
  const project = options.project ?? settings.project ?? projectNamedAfter(path);
  const client = connect();
  const fields = await fieldsOf(client, path, settings, options);
  const content = { kind: "dialogue", format, script, voiceMapping, ...fields } as const;
  const paths = [options.out, beside(options.out, `.${content.subtitles ?? "vtt"}`)];
  try {
    await produce(
      client,
      { content, paths, itemize: (quote) => [...itemize(quote), ...describeUnread(unread)] },
      { ...options, retake, project },
    );
  } catch (error) {
    const mistakes = error instanceof OnetakeError && error.problem?.errors?.map(({ message }) => message);
    if (!mistakes) throw error;
    const hint = error.message.includes("voiceMapping")
      ? ["Here, --voice ROLE=VOICE, --skip ROLE and the front matter's voices make the voiceMapping."]
      : [];
    throw new SetupError([...mistakes, ...hint].join("\n"));
  }
}

function parseCast({ voice = [], skip = [] }: DialogueOptions): Record<string, string | null> {
  const cast = new Map<string, string | null>();
  const assign = (role: string, voiceId: string | null): void => {
    if (cast.has(role) && cast.get(role) !== voiceId) throw new SetupError(`The role ${role} is cast twice. Keep one.`);
    cast.set(role, voiceId);
  };
  for (const pair of voice) {
    const [, role, voiceId] = /^(.+)[=＝](.+)$/.exec(pair.trim()) ?? [];
    if (!role || !voiceId) throw new SetupError(`--voice ${pair} must be ROLE=VOICE, such as 旁白=narrator_zh.`);
    assign(role.trim(), voiceId.trim());
  }
  for (const role of skip) assign(role.trim(), null);
  return Object.fromEntries(cast);
}

function parseTurns(list: string): number[] | "suspect" {
  if (list === "suspect") return list;
  const turns = list
    .normalize("NFKC")
    .split(/[\s,、]+/)
    .filter(Boolean);
  if (turns.length === 0 || !turns.every((turn) => /^0*[1-9]\d*$/.test(turn))) {
    throw new SetupError("--retake must list turns by their numbers, from 1, such as 7,12, or be the word suspect.");
  }
  return [...new Set(turns.map(Number))].sort((a, b) => a - b);
}

function itemize({ turns = [], unspoken = [], ignoredDirections = [] }: Quote): string[] {
  const bought = turns.filter(({ action }) => action === "buy");
  const kept = turns.filter(({ action }) => action === "reuse").length;
  const left = unspoken.filter(({ reason }) => reason !== "direction");
  const rows = bought
    .slice(0, LISTED_TURNS)
    .map(({ turn, line, role, text }) => [`  turn ${turn}`, `line ${line}`, `[${role}] ${excerpt(text)}`]);
  return [
    `Turns: ${bought.length} to record, ${kept} kept, ${turns.length - bought.length - kept} skipped.`,
    ...table(rows),
    ...(bought.length > LISTED_TURNS ? [`  and ${bought.length - LISTED_TURNS} more`] : []),
    ...(left.length > 0 ? ["Not spoken:"] : []),
    ...table(left.map(({ line, reason, text }) => [`  line ${line}`, reason, text])),
    ...(ignoredDirections.length > 0 ? ["Directions that have no effect:"] : []),
    ...table(ignoredDirections.map(({ line, text }) => [`  line ${line}`, text])),
  ];
}
