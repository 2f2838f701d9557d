/** What kept jobs cost, in memory and in time. */
import { type Step, stepId } from "@onetake/contracts";
import { Ledger, succeed } from "@onetake/ledger";
import { Meters } from "@onetake/redis";
import { Queues } from "@onetake/queue";
import { auditOnce } from "@onetake/worker";
import pMap from "p-map";
import { pino } from "pino";
import { ADMIN_KEY, Http } from "../support/http.ts";
import { lineOf } from "./caller.ts";
import { alternate, type Measure, repeat, show, timeOf } from "./figures.ts";
import { onStage, soon, type Stage } from "./stage.ts";

const SAMPLES_PER_RUN = 100;
const OPEN_JOBS = 200;

export const footprint: Measure = () =>
  onStage({}, async ({ caller, redis, packed }) => {
    const count = 10_000;
    async function used() {
      const info = await redis.info();
      const field = (name: string) => Number(new RegExp(`^${name}:(.+)`, "m").exec(info)![1]);
      return {
        bytes: field("used_memory") - field("mem_clients_normal") - field("mem_aof_buffer"),
        ms: 1_000 * (field("used_cpu_user") + field("used_cpu_sys")),
      };
    }
    async function finish(count: number) {
      await repeat(count, () => caller.run(), 32);
      await packed();
    }
    await finish(500);
    const before = await used();
    await finish(count);
    const after = await used();
    const [bytes, ms] = [(after.bytes - before.bytes) / count, (after.ms - before.ms) / count];
    return [
      {
        label: "Redis memory per finished short job",
        onetake: `${show(bytes)} bytes`,
        target: "at most 2 kB",
        isMet: bytes <= 2_000,
      },
      { label: "Redis CPU time per finished short job", onetake: `${show(ms, 2)} ms` },
    ];
  });

/** Leaves `count` finished jobs, and gives the operations to time. The ledger is told of their ends directly, for speed. */
async function fill({ caller, redis, queue }: Stage, count: number) {
  let aheadMs = 0;
  const log = pino({ level: "error" });
  const queues = new Queues(redis, Date.now);
  const [meters, now] = [new Meters(redis), () => Date.now() + aheadMs];
  const ledger = new Ledger(redis, { meters, timeZone: "UTC", now });
  const files = [{ name: `${"0".repeat(40)}.wav`, mediaType: "audio/wav", bytes: 1, sha256: "0".repeat(64) }];
  const finish = (id: string) =>
    ledger.jobs.change(id, 0, (edit) => succeed(edit, 0, { take: 1, files, warnings: [] }));
  const ids: string[] = [];
  while (ids.length < count) {
    const added = await caller.submitInBatches(5_000);
    await pMap(added, finish, { concurrency: 500 });
    await queue.drain();
    aheadMs += 11_000;
    while ((await ledger.packer.packDue(500)) > 0);
    while ((await ledger.signer.signDue(500)) > 0);
    ids.push(...added);
  }
  await caller.submitInBatches(OPEN_JOBS);

  // A prime stride visits the whole history.
  let at = 0;
  const someId = () => ids[(at += 7_919) % count];
  return {
    audit() {
      aheadMs += 5_000;
      return auditOnce({
        ledger,
        queues,
        log,
        now,
        catalogue: { providers: new Map([["studio", {}]]), presentName: String },
      });
    },
    get: () => caller.request(`/v1/jobs/${someId()}`),
    list: () => caller.request(`/v1/jobs?limit=20&cursor=${someId()}`),
    async quote() {
      const { path, body } = caller.nextJob(lineOf(1 + ((at += 7_919) % count)));
      const { reusedCalls } = await caller.request(path, { ...body, confirmExecution: undefined, reuse: true });
      if (reusedCalls !== 1) throw new Error("A line that was bought was not remembered");
    },
    submit: () => caller.submit(),
  };
}

async function searchAll(url: string) {
  const admin = new Http(url, ADMIN_KEY);
  for (let cursor = ""; cursor !== null;)
    cursor = (await admin.get(`/v1/admin/jobs?search=lighthouse&cursor=${cursor}`)).body.nextCursor;
}

async function memoryBytes({ redis }: Stage) {
  const sizes = await pMap(await redis.keys("onetake:memory:*"), (key) => redis.memory("USAGE", key, "SAMPLES", 0));
  return sizes.reduce((sum, size) => sum + size, 0);
}

export const growth: Measure = (runs) =>
  onStage({ workers: 0 }, (small) =>
    onStage({ workers: 0 }, async (large) => {
      const sides = [await fill(small, 20_000), await fill(large, 200_000)];
      const rows = await pMap(
        Object.keys(sides[0]),
        async (name) => {
          const trials = sides.map((side) => () => timeOf(side[name]));
          const [few, many] = await alternate(runs * SAMPLES_PER_RUN, trials, { quiet: true });
          return {
            label: `Time to ${name} with 200,000 jobs kept, against 20,000`,
            onetake: `${show(many, 2)} ms (${show(many / few, 2)}x)`,
            target: "at most 1.2x",
            isMet: many / few <= 1.2,
          };
        },
        { concurrency: 1 },
      );
      const searchMs = await timeOf(() => searchAll(large.caller.url));
      const perCall = [(await memoryBytes(small)) / 20_000, (await memoryBytes(large)) / 200_000];
      return [
        ...rows,
        {
          label: "Redis memory to remember a call, among 20,000 and among 200,000",
          onetake: `${perCall.map((bytes) => show(bytes)).join(" and ")} bytes`,
          target: "at most 200 bytes",
          isMet: Math.max(...perCall) <= 200,
        },
        {
          label: "Time to search all of 200,000 jobs for a word",
          onetake: `${show(searchMs / 1_000, 2)} s`,
          target: "at most 1 s",
          isMet: searchMs <= 1_000,
        },
      ];
    }),
  );

/** The provider answers nothing, so the jobs stay waiting, and a worker runs its maintenance beside them. */
export const recovery: Measure = (runs) =>
  onStage({ limits: { timeoutSeconds: 3_600 } }, async ({ caller, redis, queue, account }) => {
    account.hold();
    const [id] = await caller.submitInBatches(100_000);
    let lost: Step[] = [];
    const scheduler = { add: (steps) => new Promise(() => (lost = steps)) };
    const ledger = new Ledger(redis, { scheduler, meters: new Meters(redis), timeZone: "UTC", now: Date.now });
    const { job, calls } = (await ledger.jobs.load(id, "all"))!;
    const terms = { ...job.account, budgets: [] };
    const times: number[] = [];
    for (let run = 0; run < runs; run++) {
      await ledger.jobs.admit(
        { ...job, tenant: "other", requestId: `${run}`, input: {}, calls: [...calls.values()] },
        terms,
      );
      times.push(await timeOf(() => soon(() => queue.getDeduplicationJobId(stepId(lost[0])))));
    }
    const longest = Math.max(...times);
    return [
      {
        label: "Longest time to find a lost hand-off beside 100,000 waiting jobs",
        onetake: `${show(longest / 1_000, 1)} s`,
        target: "at most 5 s",
        isMet: longest <= 5_000,
      },
    ];
  });
