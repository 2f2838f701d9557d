/** How long an edit of a long dialogue takes to join, beside the least that any tool must spend: one MP3 encode. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { alternate, type Measure, show, timeOf } from "./figures.ts";
import { onStage } from "./stage.ts";

const TURNS = 600;
const LINE_CHARS = 50;

export const retake: Measure = (runs) =>
  onStage({ provider: { secondsPerChar: 5 / LINE_CHARS } }, async ({ caller }) => {
    const lines = Array.from(
      { length: TURNS },
      (_, at) => `[host] ${`Line ${at}, which goes on and on`.padEnd(LINE_CHARS, " and on")}`,
    );
    let edits = 0;
    const record = (fields: object) => {
      const script = lines.with(0, `[host] Edit ${edits++}.`).join("\n");
      return caller.run(
        caller.nextJob(script, {
          path: "/v1/jobs/dialogue",
          fields: { script, voiceMapping: { host: "narrator" }, ...fields },
        }),
      );
    };
    const base = await record({});
    const cwd = await mkdtemp(join(tmpdir(), "onetake-bench-"));
    await writeFile(join(cwd, "whole.wav"), (await fetch(base.outputs[0].url)).body);
    const [bare, wav, mp3] = await alternate(Math.min(runs, 3), [
      () => timeOf(() => execa("ffmpeg", ["-y", "-i", "whole.wav", "-b:a", "128k", "whole.mp3"], { cwd })),
      () => timeOf(() => record({ basedOn: base.id })),
      () => timeOf(() => record({ basedOn: base.id, format: "mp3" })),
    ]);
    await rm(cwd, { recursive: true });
    const row = (format: string, ms: number, most: number) => ({
      label: `A retake of ${TURNS} turns of 5 s as ${format}, beside one bare MP3 encode`,
      baseline: `${show(bare / 1_000, 1)} s`,
      onetake: `${show(ms / 1_000, 1)} s (${show(ms / bare, 2)}x)`,
      target: `at most ${most}x`,
      isMet: ms <= most * bare,
    });
    return [row("WAV", wav, 0.6), row("MP3", mp3, 1.5)];
  });
