/**
 * Measures the check of spoken lines on real engines: npm run calibrate [-- --tuning]
 * Tune the limits on the lines of `--tuning` only, so that the others stay a fair test.
 */
import { createHash } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { Catalogue } from "@onetake/catalogue";
import { CatalogueFile } from "@onetake/config";
import { LineChecker } from "@onetake/kinds";
import { convertAudio, hear, inspectAudio } from "@onetake/media";
import { execa } from "execa";
import pMap from "p-map";
import { draw, type Language, lineMaker } from "./lines.ts";

const isTuning = process.argv.includes("--tuning");
const [SET, COUNT] = isTuning ? ["tuning", 600] : ["held out", 2_000];
const CACHE = join(tmpdir(), "onetake-calibration");

/** The slower engines come up less often. */
const VOICES: [Language, string, share: number][] = [
  ["en", "flite:rms", 3],
  ["en", "flite:slt", 3],
  ["en", "flite:awb", 2],
  ["en", "en-us", 5],
  ["en", "en-gb+f3", 4],
  ["en", "festival:kal_diphone", 2],
  ["en", "festival:cmu_us_slt_arctic_hts", 1],
  ["zh", "cmn-latn-pinyin+m3", 10],
  ["zh", "cmn-latn-pinyin+f3", 10],
];
const SPEEDS = [0.5, 0.75, 1, 1, 1, 1.5, 2];

const catalogue = new Catalogue(CatalogueFile.parse({ providers: { builtin: { type: "builtin" } } }));
const provider = catalogue.providers.get("builtin")!;

async function speak(voice: string, text: string, speed: number): Promise<Buffer> {
  if (voice.startsWith("festival:")) {
    // Its HTS voice ignores the stretch, as some servers ignore a speed.
    const setUp = [`(voice_${voice.split(":")[1]})`, `(Parameter.set 'Duration_Stretch ${1 / speed})`];
    const path = join(CACHE, `${crypto.randomUUID()}.part`);
    const args = [...setUp.flatMap((each) => ["-eval", each]), "-o", path];
    // It crashes on a sentence that is only punctuation, such as the parts of ". . .".
    await execa("text2wave", args, { input: text.replace(/(^|\s)\p{P}+(?=\s|$)/gu, "") });
    return readFile(path).finally(() => rm(path));
  }
  const order = { medium: "tts", voice, text, options: { wordsPerMinute: Math.round(175 * speed) } };
  const outcome = await provider.send(order, { deadline: Date.now() + 300_000 });
  if (outcome.kind !== "delivered") throw new Error(`${voice} could not say "${text}": ${outcome.message}`);
  return outcome.files[0];
}

async function cached(key: unknown, make: () => Promise<Buffer>) {
  const path = join(CACHE, createHash("sha256").update(JSON.stringify(key)).digest("hex"));
  return readFile(path).catch(async () => {
    const [bytes, part] = [await make(), `${path}.${crypto.randomUUID()}`];
    await writeFile(part, bytes);
    await rename(part, path);
    return bytes;
  });
}

/** What each fault makes of 16-bit samples. */
const FAULTS = {
  whole: (samples: Buffer) => samples,
  silenced: (samples: Buffer) => Buffer.alloc(samples.length),
  "cut to a third": (samples: Buffer) => samples.subarray(0, 2 * Math.floor(samples.length / 6)),
  "looped three times": (samples: Buffer) => Buffer.concat([samples, samples, samples]),
};

function spoil(wav: Buffer, fault: string) {
  const start = wav.indexOf("data") + 8;
  const file = Buffer.concat([wav.subarray(0, start), FAULTS[fault](wav.subarray(start))]);
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(file.length - start, start - 4);
  return file;
}

await mkdir(CACHE, { recursive: true });
const lineOf = lineMaker(SET, !isTuning);
const voices = VOICES.flatMap((voice) => Array(voice[2]).fill(voice));
const lines = Array.from({ length: COUNT }, (_, number) => {
  const [language, voice] = voices[draw(`${SET} ${number} voice`, voices.length)];
  const speed = SPEEDS[draw(`${SET} ${number} speed`, SPEEDS.length)];
  return { language, voice, speed, text: lineOf(language, number), format: number % 20 === 0 ? "mp3" : "wav" };
});

const heard = await pMap(
  lines,
  async (line) => {
    const { voice, text, speed, format } = line;
    const { bytes: wav } = await inspectAudio(await cached([voice, text, speed], () => speak(voice, text, speed)));
    const hearings = {};
    for (const fault of Object.keys(FAULTS)) {
      const asMp3 = () => cached([line, fault], () => convertAudio(spoil(wav, fault), "mp3"));
      hearings[fault] = hear(format === "mp3" ? await asMp3() : spoil(wav, fault));
    }
    return { ...line, hearings };
  },
  { concurrency: availableParallelism() },
);

const counts: Record<string, Record<string, number>> = {};
function count(row: string, flaw?: { fault?: string }) {
  const sums = (counts[row] ??= { lines: 0, failed: 0, suspect: 0, "% of both": 0 });
  sums.lines += 1;
  if (flaw) sums[flaw.fault ? "failed" : "suspect"] += 1;
  sums["% of both"] = Number(((100 * (sums.failed + sums.suspect)) / sums.lines).toFixed(2));
}

// Each fault meets a checker that has heard the voice's earlier lines whole, and one that has heard nothing.
const earlier = new Map<string, typeof heard>();
for (const each of heard) {
  const line = { ...each, voice: `${each.voice} ${each.speed}` };
  const before = earlier.get(line.voice) ?? [];
  for (const [fault, hearing] of Object.entries(each.hearings)) {
    if (fault !== "whole" && [...line.text].length <= 40) continue;
    const checker = new LineChecker();
    for (const old of before) checker.check(old, old.hearings["whole"]);
    const [flaw, first] = [checker.check(line, hearing), new LineChecker().check(line, hearing)];
    count(fault, flaw);
    count(`${fault}, in ${line.language}`, flaw);
    if (line.format === "mp3") count(`${fault}, as MP3`, flaw);
    count(`${fault}, as a voice's first line`, first);
    if (line.speed === 1) count(`${fault}, as a voice's first line at speed 1`, first);
    if (isTuning && (fault === "whole" ? (flaw ?? first) : !flaw))
      console.log(fault, flaw?.reason ?? "", line.voice, hearing.spokenSeconds.toFixed(1), line.text.slice(0, 100));
  }
  earlier.set(line.voice, [...before, line]);
}
console.log(`${COUNT} lines, of which ${new Set(lines.map(({ text }) => text)).size} differ.`);
console.table(Object.fromEntries(Object.entries(counts).sort(([a], [b]) => a.localeCompare(b))));
