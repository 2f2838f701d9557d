import { existsSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { printable, type SubtitleFormat, type Unread } from "@onetake/contracts";
import { decodeText, readBytes, SetupError } from "@onetake/input";
import { readBook, wordsOf } from "@onetake/manuscript";
import { connect } from "../remote/connect.ts";
import { firstVoiceFor } from "../remote/first-voice.ts";
import { type CastOptions, mannerOf, type MannerOptions, proseCastOf } from "../remote/manner.ts";
import { AUDIO_FORMATS, beside, formatOf } from "../remote/output-file.ts";
import { produce } from "../remote/produce.ts";
import { describeUnread, tell } from "../remote/report.ts";
import type { Content, RunOptions } from "../remote/run.ts";

interface SayOptions extends RunOptions, MannerOptions, CastOptions {
  voice?: string;
  subtitles?: SubtitleFormat;
}

const MANUSCRIPT_NAME = /\.(?:txt|md|docx|epub)$/i;

export async function say(given: string | undefined, options: SayOptions): Promise<void> {
  const { out, subtitles } = options;
  const format = formatOf(out, AUDIO_FORMATS);
  const { text, unread } = await textOf(given, options.encoding);
  const [manner, cast] = [mannerOf(options), proseCastOf(options)];
  tell(...describeUnread(unread));
  const client = connect();
  const voiceId = options.voice ?? (await firstVoiceFor(client, { text, ...manner }));
  // Only prose has subtitles and a cast.
  const isProse = subtitles ?? cast.quotes ?? cast.characters;
  const words: Content = isProse
    ? { kind: "dialogue", prose: true, script: text, voiceMapping: { narrator: voiceId }, subtitles, ...cast }
    : { kind: "speech", text, voiceId };
  const paths = subtitles ? [out, beside(out, `.${subtitles}`)] : [out];
  await produce(client, { content: { ...words, ...manner, format }, paths }, options);
}

async function textOf(given: string | undefined, encoding?: string): Promise<{ text: string; unread: Unread[] }> {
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
