/** Onetake beside the baseline. Every run has new processes and a new Redis, and is warmed up first. */
import { type Install, installBaseline } from "../support/programs.ts";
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
    accepted(installBaseline, 10_000, singly),
    accepted(onetake, 10_000, singly),
    accepted(onetake, 30_000, ({ caller }, count) => caller.submitInBatches(count)),
  ]);
  return [
    atLeast(1.1, "Jobs accepted a second, 64 connections", baseline, single),
    atLeast(3, "The same through the batch route", baseline, batched),
  ];
};

export const throughput: Measure = async (runs) => {
  const finished = (install: Install) => () =>
    onStage({ install }, ({ caller }) => perSecond(3_000, 4_000, (count) => repeat(count, () => caller.run(), 32)));
  const [baseline, ours] = await alternate(runs, [finished(installBaseline), finished(onetake)]);
  return [atLeast(1, "Jobs finished a second, 32 callers waiting", baseline, ours)];
};

export const latency: Measure = async (runs) => {
  const answerMs = (install: Install) => () =>
    onStage({ install }, async ({ caller, packed }) => {
      await repeat(3_000, () => caller.run(), 32);
      await packed();
      return median(await repeat(500, () => timeOf(() => caller.run())));
    });
  const [baseline, ours] = await alternate(runs, [answerMs(installBaseline), answerMs(onetake)]);
  return [
    {
      label: "Median from submit to answer, one caller",
      baseline: `${show(baseline, 1)} ms`,
      onetake: `${show(ours, 1)} ms (${show(ours / baseline, 2)}x)`,
      target: "at most 1.35x",
      isMet: ours / baseline <= 1.35,
    },
  ];
};
