/** How near Onetake comes to what a provider allows. */
import { readFile } from "node:fs/promises";
import { alternate, type Measure, show, timeOf } from "./figures.ts";
import { onStage, soon } from "./stage.ts";

/** Once only: it takes 75 seconds, and is set by the clock rather than by the machine. */
export const pace: Measure = () => {
  const [requestsPerMinute, count] = [600, 750];
  const setting = { workers: 2, limits: { requestsPerMinute }, provider: { requestsPerMinute, latencyMs: 200 } };
  return onStage(setting, async ({ caller, account: { bills, stats } }) => {
    await caller.submitInBatches(count);
    await soon(() => bills.length === count);
    const share = (count - 1) / ((bills.at(-1)!.at - bills[0].at) / 60_000) / requestsPerMinute;
    return [
      {
        label: "Share used of a provider's 600 a minute, two workers",
        onetake: `${show(100 * share, 1)}%, ${stats.rateLimited} refused`,
        target: "at least 95%, none refused",
        isMet: share >= 0.95 && stats.rateLimited === 0,
      },
    ];
  });
};

export const dialogue: Measure = async (runs) => {
  const script = Array.from({ length: 40 }, (_, at) => `[host] This is line ${at + 1} of the programme.`).join("\n");
  const request = { path: "/v1/jobs/dialogue", fields: { script, voiceMapping: { host: "narrator" } } };
  const provider = { concurrency: 8, latencyMs: 1_000, secondsPerChar: 0.06 };
  const [ms] = await alternate(runs, [
    () =>
      onStage({ limits: { concurrency: 8 }, provider }, ({ caller }) =>
        timeOf(() => caller.run(caller.nextJob(script, request))),
      ),
  ]);
  const label = "40 turns of 1 s at concurrency 8, joined";
  return [{ label, onetake: `${show(ms / 1_000, 1)} s`, target: "at most 6.5 s", isMet: ms <= 6_500 }];
};

export const turns: Measure = async (runs) => {
  const concurrency = 8;
  const callsAhead = () =>
    onStage({ limits: { concurrency }, provider: { latencyMs: 100 } }, async ({ caller, newCaller, account }) => {
      const latecomer = await newCaller();
      await caller.submitInBatches(5_000);
      await soon(() => account.bills.length > 100);
      const before = account.bills.length;
      await latecomer.run(latecomer.nextJob("Late."));
      return account.bills.findIndex(({ text }) => text === "Late.") - before;
    });
  const [ahead] = await alternate(runs, [callsAhead]);
  return [
    {
      label: "Calls that start before a job sent behind another tenant's 5,000, concurrency 8",
      onetake: show(ahead),
      target: `at most ${concurrency + 2}`,
      isMet: ahead <= concurrency + 2,
    },
  ];
};

/** Reads /proc, so it needs Linux. */
export const inFlight: Measure = async (runs) => {
  const count = 1_000;
  const peakMegabytes = () =>
    onStage({ limits: { concurrency: count } }, async ({ caller, account, workers: [worker], queue }) => {
      const release = account.hold();
      await caller.submitInBatches(count);
      await soon(() => account.stats.inFlight === count);
      release();
      await soon(async () => (await queue.getActiveCount()) === 0);
      const peakOf = async (pid?: number) =>
        Number(/VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8"))![1]);
      return ((await peakOf(worker.pid)) + (await peakOf(worker.senderPid()))) / 1_024;
    });
  const [peak] = await alternate(runs, [peakMegabytes]);
  const label = "Peak resident memory of a worker and its sender, with 1,000 calls in flight";
  return [{ label, onetake: `${show(peak)} MB`, target: "under 400 MB", isMet: peak < 400 }];
};
