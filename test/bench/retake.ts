/** How long a person waits for a long dialogue's file, beside the least that any tool must spend: one MP3 encode. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { alternate, type Measure, show, timeOf } from "./figures.ts";
import { onStage } from "./stage.ts";

/** With the pauses, they make 35 minutes. */
const TURNS = 600;
const [LINE_CHARS, LINE_SECONDS] = [50, 3.2];

/** The provider takes 30 s over the whole script, which is far faster than a real one and still slower than encoding. */
const [CONCURRENCY, LATENCY_MS] = [8, 400];

const provider = { secondsPerChar: LINE_SECONDS / LINE_CHARS, latencyMs: LATENCY_MS };

export const retake: Measure = (runs) =>
  onStage({ limits: { concurrency: CONCURRENCY }, provider }, async ({ caller, account }) => {
    // The simulator gives lines of one length the same bytes, and no two real readings have those.
    const speak = account.speak.bind(account);
    let [readings, repliedAt] = [0, 0];
    account.speak = async (...args) => {
      const spoken = await speak(...args);
      spoken.audio.writeInt16LE(++readings, spoken.audio.length - 2);
      return spoken;
    };
    const finishRequest = account.finishRequest.bind(account);
    account.finishRequest = () => finishRequest().then(() => void (repliedAt = performance.now()));
    const lines = Array.from({ length: TURNS }, (_, at) => {
      const heading = at % 50 === 0 ? `# Part ${at / 50 + 1}\n` : "";
      return `${heading}[host] ${`Line ${at}, which goes on and on`.padEnd(LINE_CHARS, " and on")}`;
    });
    let edits = 0;
    const record = (fields: object) => {
      const script = lines.with(TURNS / 2 + 1, `[host] This is edit number ${edits++} of the line.`).join("\n");
      const request = { script, voiceMapping: { host: "narrator" }, tags: { title: "Long" }, ...fields };
      return caller.run(caller.nextJob(script, { path: "/v1/jobs/dialogue", fields: request }));
    };
    const base = await record({ format: "mp3" });
    const afterLastReply = performance.now() - repliedAt;

    account.latencyMs = 0;
    const cwd = await mkdtemp(join(tmpdir(), "onetake-bench-"));
    let whole: { outputs: { url: string }[] };
    const [wav] = await alternate(1, [() => timeOf(async () => (whole = await record({ basedOn: base.id })))]);
    await writeFile(join(cwd, "whole.wav"), (await fetch(whole.outputs[0].url)).body);
    const [bare, mp3] = await alternate(Math.min(runs, 3), [
      () => timeOf(() => execa("ffmpeg", ["-y", "-i", "whole.wav", "-b:a", "128k", "whole.mp3"], { cwd })),
      () => timeOf(() => record({ basedOn: base.id, format: "mp3" })),
    ]);
    await rm(cwd, { recursive: true });
    const row = (what: string, ms: number, most: number) => ({
      label: `${what}, beside one bare MP3 encode`,
      baseline: `${show(bare / 1_000, 1)} s`,
      onetake: `${show(ms / 1_000, 2)} s (${show(ms / bare, 3)}x)`,
      target: `at most ${most}x`,
      isMet: ms <= most * bare,
    });
    const length = `${show(base.outputs[0].duration / 60)}-minute`;
    return [
      row(`One line edited in a ${length} MP3`, mp3, 0.1),
      row(`One line edited in a ${length} WAV`, wav, 0.6),
      row(`From the last reply of a new ${length} dialogue to its MP3`, afterLastReply, 0.15),
    ];
  });
