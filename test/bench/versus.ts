/** Onetake beside the bare service. Every run has new processes and a new Redis, and is warmed up first. */
import { type Install, installBare } from "../support/programs.ts";
import { lineOf } from "./caller.ts";
import { alternate, type Measure, median, repeat, type Row, show, timeOf } from "./figures.ts";
import { onetake, onStage, soon, type Stage } from "./stage.ts";

async function perSecond(warmUp: number, count: number, work: (count: number) => Promise<unknown>) {
  await work(warmUp);
  return count / ((await timeOf(() => work(count))) / 1_000);
}

const atLeast = (factor: number, label: string, baseline: number, ours: number): Row => ({
  label,
  baseline: show(baseline),
  onetake: `${show(ours)} (${show(ours / baseline, 2)}x)`,
  target: `at least ${factor}x`,
  isMet: ours / baseline >= factor,
});

/** Onetake answers before BullMQ has the job, so the clock runs on until it has them all. No worker runs. */
const accepted = (install: Install, count: number, submit: (stage: Stage, count: number) => Promise<unknown>) => () =>
  onStage({ install, workers: 0 }, (stage) =>
    perSecond(count / 2, count, async (count) => {
      const before = await stage.queue.count();
      await submit(stage, count);
      await soon(async () => (await stage.queue.count()) === before + count);
    }),
  );

export const intake: Measure = async (runs) => {
  const singly = ({ caller }: Stage, count: number) => repeat(count, () => caller.submit(), 64);
  const [baseline, single, batched] = await alternate(runs, [
    accepted(installBare, 10_000, singly),
    accepted(onetake, 10_000, singly),
    accepted(onetake, 30_000, ({ caller }, count) => caller.submitInBatches(count)),
  ]);
  return [
    atLeast(0.9, "Jobs accepted a second, 64 connections", baseline, single),
    atLeast(0.9, "The same through the batch route", baseline, batched),
  ];
};

/** The lines that the reusing jobs ask for, in turn. */
const REUSED_LINES = 200;

export const throughput: Measure = async (runs) => {
  const cpuRuns = new Map<string, number[][]>();
  const finished =
    (name: string, install: Install, next = (stage: Stage) => stage.caller.nextJob()) =>
    () =>
      onStage({ install }, async (stage) => {
        let before = [];
        const rate = await perSecond(3_000, 4_000, (count) => {
          before = stage.cpuMs();
          return repeat(count, () => stage.caller.run(next(stage)), 32);
        });
        cpuRuns.set(name, [...(cpuRuns.get(name) ?? []), stage.cpuMs().map((ms, at) => (ms - before[at]) / 4_000)]);
        return rate;
      });
  let turn = 0;
  const reusing = ({ caller }: Stage) => {
    const { path, body } = caller.nextJob(lineOf(turn++ % REUSED_LINES));
    return { path, body: { ...body, reuse: true } };
  };
  const [baseline, bought, reused] = await alternate(runs, [
    finished("bare", installBare),
    finished("bought", onetake),
    finished("reused", onetake, reusing),
  ]);
  const cpuOf = (name: string) =>
    [0, 1, 2].map((at) => show(median(cpuRuns.get(name)!.map((run) => run[at])), 2)).join(", ");
  return [
    atLeast(0.8, "Jobs finished a second, bought, 32 callers waiting", baseline, bought),
    atLeast(2, "The same when the words are reused", baseline, reused),
    {
      label: "CPU ms of the API, the worker and Redis for a bought job",
      baseline: cpuOf("bare"),
      onetake: cpuOf("bought"),
    },
    { label: "The same for a reused job", onetake: cpuOf("reused") },
  ];
};

export const latency: Measure = async (runs) => {
  const answerMs = (install: Install) => () =>
    onStage({ install }, async ({ caller, packed }) => {
      await repeat(3_000, () => caller.run(), 32);
      await packed();
      return median(await repeat(500, () => timeOf(() => caller.run())));
    });
  const [baseline, ours] = await alternate(runs, [answerMs(installBare), answerMs(onetake)]);
  return [
    {
      label: "Median from submit to answer, one caller",
      baseline: `${show(baseline, 1)} ms`,
      onetake: `${show(ours, 1)} ms (${show(ours / baseline, 2)}x)`,
      target: "at most 1.5x",
      isMet: ours / baseline <= 1.5,
    },
  ];
};
