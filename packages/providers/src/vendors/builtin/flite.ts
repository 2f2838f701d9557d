import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inScratch } from "@onetake/media";
import anyAscii from "any-ascii";
import { execa } from "execa";

/** The American English voices that Flite is built with. Given any other name, it would load a file or an address. */
export const FLITE_VOICES: Record<string, "male" | "female"> = {
  "flite:rms": "male",
  "flite:awb": "male",
  "flite:slt": "female",
};

export const isFliteVoice = (voice: string): boolean => voice.startsWith("flite:");

interface Utterance {
  text: string;
  voice: string;
  /** A multiple of the voice's own speed. */
  speed: number;
  signal: AbortSignal;
}

/** Flite reads ASCII alone, and takes minutes over a very long word. */
const asPlainText = (text: string): string =>
  anyAscii(text.replace(/\p{Extended_Pictographic}|(?!\n)\p{Cc}/gu, " ").replace(/[–—]/g, ", ")).replace(
    /\S{60}/g,
    "$& ",
  );

/** Speaks English with Flite. It goes back to its WAV's header after each sentence, and so needs a file. */
export const speakWithFlite = ({ text, voice, speed, signal }: Utterance): Promise<Buffer> =>
  inScratch(async (cwd) => {
    await writeFile(join(cwd, "text"), `${asPlainText(text)}\n`);
    const args = [
      "-voice",
      voice.replace("flite:", ""),
      "--setf",
      `duration_stretch=${1 / speed}`,
      "-f",
      "text",
      "-o",
      "speech.wav",
    ];
    // Its own process group, so that Ctrl-C lets a line in flight finish.
    const result = await execa("flite", args, { cwd, cancelSignal: signal, detached: true, reject: false });
    if (!result.failed) return readFile(join(cwd, "speech.wav"));
    signal.throwIfAborted();
    if (result.code === "ENOENT") throw new Error("Flite is not installed. On Debian: apt-get install flite");
    throw new Error(`Flite failed (${result.signal ?? result.code ?? `exit code ${result.exitCode}`}).`);
  });
