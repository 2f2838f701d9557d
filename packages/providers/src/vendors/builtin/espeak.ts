import { execa, execaSync } from "execa";
import { withEnglishVoice } from "./latin-words.ts";

interface Utterance {
  text: string;
  /** An eSpeak NG voice with an optional variant, such as `en-us+f3`. */
  voice: string;
  /** From 80 to 450. eSpeak NG's default is 175. */
  wordsPerMinute?: number;
  /** From 0 to 99. eSpeak NG's default is 50. */
  pitch?: number;
  signal: AbortSignal;
}

export class NoSuchVoiceError extends Error {}

const NO_SUCH_VOICE = "voice does not exist";

const knownVoices = new Set<string>();

/** A process that has no eSpeak NG, as an API may not, cannot tell, and finds no fault. */
export function lacksVoice(voice: string): boolean {
  if (knownVoices.has(voice)) return false;
  const { stderr = "" } = execaSync("espeak-ng", ["-q", "-v", voice, ""], { reject: false });
  if (stderr.includes(NO_SUCH_VOICE)) return true;
  knownVoices.add(voice);
  return false;
}

const UTF8_INPUT = ["-b", "1"];

/** Speaks plain text with eSpeak NG. The WAV has placeholder sizes, which `inspectAudio` rewrites. */
export async function speak({ text, voice, wordsPerMinute, pitch, signal }: Utterance): Promise<Buffer> {
  const { flags, input } = inputFor(text, voice);
  // Without --stdin, input is spoken line by line, and a long line is chopped in the middle of a character.
  const args = ["--stdin", "--stdout", ...flags, "-v", voice];
  if (wordsPerMinute !== undefined) args.push("-s", String(Math.round(wordsPerMinute)));
  if (pitch !== undefined) args.push("-p", String(Math.round(pitch)));

  const result = await execa("espeak-ng", args, {
    input,
    encoding: "buffer",
    stripFinalNewline: false,
    cancelSignal: signal,
    // Its own process group, so that Ctrl-C lets a line in flight finish.
    detached: true,
    // execa's own error would carry the program's output, which can quote the text.
    reject: false,
  });
  if (!result.failed) return Buffer.from(result.stdout);

  signal.throwIfAborted();
  if (result.code === "ENOENT") throw new Error("eSpeak NG is not installed. On Debian: apt-get install espeak-ng");
  if (result.isMaxBuffer) throw new Error("The speech is too long for eSpeak NG to make in one piece.");
  if (Buffer.from(result.stderr).includes(NO_SUCH_VOICE)) {
    throw new NoSuchVoiceError(`eSpeak NG has no voice "${voice}". List its voices with: espeak-ng --voices`);
  }
  throw new Error(`eSpeak NG failed (${result.signal ?? result.code ?? `exit code ${result.exitCode}`}).`);
}

/** What eSpeak NG is given for a text, with the flags that say how to take it. */
export function inputFor(text: string, voice: string): { flags: string[]; input: string } {
  const plain = asPlainText(text);
  const ssml = withEnglishVoice(plain, voice);
  return ssml ? { flags: [...UTF8_INPUT, "-m"], input: ssml } : { flags: UTF8_INPUT, input: plain };
}

/** Disarms what eSpeak NG would obey, skip or crash on. SSML is off, or is escaped where it is turned on. */
function asPlainText(text: string): string {
  return (
    text
      // \x01 starts a command and \0 ends the input.
      .replace(/(?!\n)\p{Cc}/gu, " ")
      // "[[" starts phonemes, even with an invisible character such as a soft hyphen between the two.
      .replaceAll("[", "[ ")
      // A long run such as "a.b.c." overflows a buffer in eSpeak NG 1.51. A paragraph break ends the run.
      .replace(/(?:\p{L}\s*\.\s*){20}/gu, "$&\n\n")
      // Full-width digits and letters, common in Chinese text, would be silent.
      .replace(/[０-９Ａ-Ｚａ-ｚ]/g, (character) => character.normalize("NFKC"))
  );
}
