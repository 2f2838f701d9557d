import { existsSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { printable, type SubtitleFormat, type Unread } from "@onetake/contracts";
import { decodeText, readBytes, SetupError } from "@onetake/input";
import { readBook, wordsOf } from "@onetake/manuscript";
import { connect } from "../remote/connect.ts";
import { mannerOf, type MannerOptions } from "../remote/manner.ts";
import { firstVoiceFor } from "../remote/first-voice.ts";
import { AUDIO_FORMATS, beside, formatOf } from "../remote/output-file.ts";
import { produce, type ProduceOptions } from "../remote/produce.ts";
import { type CastOptions, proseCastOf } from "../remote/prose-cast.ts";
import { describeUnread, tell } from "../remote/report.ts";

type SayOptions = ProduceOptions &
  MannerOptions &
  CastOptions & { voice?: string; subtitles?: SubtitleFormat; encoding: string };

const MANUSCRIPT_NAME = /\.(?:txt|md|docx|epub)$/i;

export async function say(given: string | undefined, options: SayOptions): Promise<void> {
  const { out, subtitles } = options;
  const format = formatOf(out, AUDIO_FORMATS);
  const [{ text, unread }, manner, cast] = [await textOf(given, options), mannerOf(options), proseCastOf(options, {})];
  tell(...describeUnread(unread));
  const client = connect();
  const voiceId = options.voice ?? (await firstVoiceFor(client, { text, ...manner }));
  // Only prose has subtitles and a cast.
  const content =
    (subtitles ?? cast.quotes ?? cast.characters)
      ? ({
          kind: "dialogue",
          prose: true,
          script: text,
          voiceMapping: { narrator: voiceId },
          subtitles,
          ...cast,
        } as const)
      : ({ kind: "speech", text, voiceId } as const);
  const paths = subtitles ? [out, beside(out, `.${subtitles}`)] : [out];
  await produce(client, { content: { ...content, ...manner, format }, paths }, options);
}

async function textOf(
  given: string | undefined,
  { encoding }: SayOptions,
): Promise<{ text: string; unread: Unread[] }> {
  if (given === undefined && process.stdin.isTTY)
    throw new SetupError("Give the text to say, or send it to standard input.");
  if (given === undefined || given === "-")
    return wordsOf(decodeText("Standard input", await buffer(process.stdin), encoding).trim());
  const isFile = existsSync(given) && statSync(given).isFile();
  if (isFile && MANUSCRIPT_NAME.test(given)) {
    const { chapters, unread } = await readBook({ name: given, bytes: readBytes(given), encoding });
    return { text: chapters.flatMap(({ paragraphs }) => paragraphs).join("\n"), unread };
  }
  if (isFile)
    throw new SetupError(
      `${printable(given)} is a file, so its name was not spoken. To hear what it holds, send it to standard input with "<".`,
    );
  if (MANUSCRIPT_NAME.test(given) && !/\s/.test(given))
    throw new SetupError(
      `${printable(given)} looks like a file's name, and there is no such file. To have the name spoken, send it to standard input.`,
    );
  return wordsOf(given);
}
