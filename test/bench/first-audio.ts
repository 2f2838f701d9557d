/** How long after a provider's first byte the caller has audio. The provider sends the rest half a second later. */
import { type Measure, median, repeat, type Row, show } from "./figures.ts";
import { onStage, soon, type Stage } from "./stage.ts";

/** More than any format's header, so that what is timed is audio. */
const AUDIO_BYTES = 1_000;
const TARGET_MS = 50;
const LINE = "Mind the gap between the train and the platform.";

async function delayOf({ account }: Stage, answer: () => Promise<Response>, { toEnd = true } = {}) {
  account.firstBytes.length = 0;
  const response = await answer();
  if (!response.ok) throw new Error(await response.text());
  let [bytes, heardAt] = [0, 0];
  for await (const chunk of response.body!) {
    bytes += chunk.length;
    if (bytes > AUDIO_BYTES) heardAt ||= performance.now();
    if (heardAt && !toEnd) break;
  }
  return heardAt - account.firstBytes.find(({ text }) => text === LINE)!.at;
}

const speech = (stage: Stage, url: string, response_format: string) => () =>
  delayOf(stage, () =>
    fetch(`${url}/audio/speech`, {
      method: "POST",
      // The line would otherwise be reused, and no provider asked.
      headers: {
        authorization: `Bearer ${stage.caller.key}`,
        "content-type": "application/json",
        "cache-control": "no-cache",
      },
      body: JSON.stringify({ model: "tts-1", voice: "alloy", input: LINE, response_format }),
    }),
  );

const firstTurn = (stage: Stage) => async () => {
  const { caller, queue } = stage;
  const script = [LINE, ...Array(199).fill("And so on.")].map((line) => `[host] ${line}`).join("\n");
  const request = { path: "/v1/jobs/dialogue", fields: { script, voiceMapping: { host: "narrator" } } };
  let job;
  const listen = async () => fetch((job = await caller.submit({}, caller.nextJob(script, request))).streamUrl);
  const ms = await delayOf(stage, listen, { toEnd: false });
  await caller.request(`/v1/jobs/${job.id}/cancel`, {}, { prefer: "wait=60" });
  await soon(async () => (await queue.count()) === 0);
  return ms;
};

export const firstAudio: Measure = (runs) =>
  onStage(
    { limits: { concurrency: 8 }, provider: { latencyMs: 100, streamMs: 500, secondsPerChar: 0.06 } },
    async (stage) => {
      async function timed(trial: () => Promise<number>) {
        await repeat(3, trial);
        const delays = await repeat(4 * runs, trial);
        return { median: median(delays), shown: `${show(median(delays))} ms, at worst ${show(Math.max(...delays))}` };
      }
      const row = async (label: string, trial: () => Promise<number>, target?: number): Promise<Row> => {
        const { median, shown } = await timed(trial);
        return {
          label: `First audio after the provider's, ${label}`,
          onetake: shown,
          target: target && `at most ${target} ms`,
          isMet: median <= target,
        };
      };
      const front = `${stage.caller.url}/openai/v1`;
      return [
        await row("speech route, MP3", speech(stage, front, "mp3"), TARGET_MS),
        await row("speech route, WAV", speech(stage, front, "wav"), TARGET_MS),
        await row("speech route, converted to Opus", speech(stage, front, "opus")),
        await row("turn 1 of 200", firstTurn(stage), TARGET_MS),
      ];
    },
  );
