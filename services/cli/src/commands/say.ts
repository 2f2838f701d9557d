import { existsSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { decodeText, SetupError } from "@onetake/config";
import { printable } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { deliveryOf, type DeliveryOptions } from "../remote/delivery.ts";
import { firstVoiceFor } from "../remote/first-voice.ts";
import { AUDIO_FORMATS, formatOf } from "../remote/output-file.ts";
import { produce, type ProduceOptions } from "../remote/produce.ts";

type SayOptions = ProduceOptions & DeliveryOptions & { voice?: string; encoding: string };

export async function say(given: string | undefined, options: SayOptions): Promise<void> {
  const format = formatOf(options.out, AUDIO_FORMATS);
  const words = { text: await textOf(given, options), ...deliveryOf(options) };
  const client = connect();
  const voiceId = options.voice ?? (await firstVoiceFor(client, words));
  await produce(client, { content: { kind: "speech", ...words, voiceId, format }, paths: [options.out] }, options);
}

async function textOf(given: string | undefined, { encoding }: SayOptions): Promise<string> {
  if (given === undefined && process.stdin.isTTY)
    throw new SetupError("Give the text to say, or send it to standard input.");
  if (given === undefined || given === "-")
    return decodeText("Standard input", await buffer(process.stdin), encoding).trim();
  if (/^\S+\.(?:txt|md|docx)$/i.test(given) && !existsSync(given))
    throw new SetupError(
      `${printable(given)} looks like a file's name, and there is no such file. To have the name spoken, send it to standard input.`,
    );
  if (!existsSync(given) || !statSync(given).isFile()) return given;
  throw new SetupError(
    `${printable(given)} is a file, so its name was not spoken. To hear what it holds, send it to standard input with "<", or use onetake narrate for a long text.`,
  );
}
