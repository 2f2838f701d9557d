import { OnetakeError } from "@onetake/client";
import { readTextFile, SetupError } from "@onetake/config";
import type { Quote } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { deliveryOf, type DeliveryOptions } from "../remote/delivery.ts";
import { AUDIO_FORMATS, beside, formatOf } from "../remote/output-file.ts";
import { produce, type ProduceOptions } from "../remote/produce.ts";
import { excerpt, table } from "../remote/report.ts";

interface DialogueOptions extends Omit<ProduceOptions, "retake">, DeliveryOptions {
  voice?: string[];
  skip?: string[];
  retake?: string[];
  gap?: number;
  encoding: string;
}

const LISTED_TURNS = 60;

export async function dialogue(path: string, options: DialogueOptions): Promise<void> {
  const content = {
    kind: "dialogue",
    format: formatOf(options.out, AUDIO_FORMATS),
    script: readTextFile(path, options.encoding ?? "utf-8"),
    voiceMapping: parseCast(options),
    gapSeconds: options.gap,
    ...deliveryOf(options),
  } as const;
  const retake = options.retake && parseTurns(options.retake.join(","));
  const paths = [options.out, beside(options.out, ".vtt")];
  try {
    await produce(connect(), { content, paths, itemize }, { ...options, retake });
  } catch (error) {
    const mistakes = error instanceof OnetakeError && error.problem?.errors?.map(({ message }) => message);
    if (!mistakes) throw error;
    const hint = error.message.includes("voiceMapping")
      ? ["Here, --voice ROLE=VOICE and --skip ROLE make the voiceMapping."]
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

function parseTurns(list: string): number[] {
  const turns = list
    .normalize("NFKC")
    .split(/[\s,、]+/)
    .filter(Boolean);
  if (turns.length === 0 || !turns.every((turn) => /^0*[1-9]\d*$/.test(turn))) {
    throw new SetupError("--retake must list turns by their numbers, from 1, such as 7,12.");
  }
  return [...new Set(turns.map(Number))].sort((a, b) => a - b);
}

function itemize({ turns = [], unspoken = [] }: Quote): string[] {
  const bought = turns.filter(({ action }) => action === "buy");
  const kept = turns.filter(({ action }) => action === "reuse").length;
  const rows = bought
    .slice(0, LISTED_TURNS)
    .map(({ turn, line, role, text }) => [`  turn ${turn}`, `line ${line}`, `[${role}] ${excerpt(text)}`]);
  return [
    `Turns: ${bought.length} to record, ${kept} kept, ${turns.length - bought.length - kept} skipped.`,
    ...table(rows),
    ...(bought.length > LISTED_TURNS ? [`  and ${bought.length - LISTED_TURNS} more`] : []),
    ...(unspoken.length > 0 ? ["Not spoken:"] : []),
    ...table(unspoken.map(({ line, reason, text }) => [`  line ${line}`, reason, text])),
  ];
}
