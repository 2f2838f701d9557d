/** Prometheus metrics. All of them are read from Redis, so every API process gives the same answer. */
import { fromMicros, type Instant, type Room } from "@onetake/contracts";
import { ATTEMPT_SECONDS, type MeterValues } from "@onetake/redis";
import { laneQueue, queueNames } from "@onetake/queue";
import { AggregatorRegistry, type Registry } from "prom-client";
import type { ApiContext } from "../../context/index.ts";
import { waitOf } from "../../context/lane-waits.ts";
import { roomOf } from "./room.ts";

interface Sample {
  labels: Record<string, string>;
  value: number;
  metricName?: string;
}

interface Metric {
  name: string;
  type: "gauge" | "counter" | "histogram";
  help: string;
  values: Sample[];
}

const STATES = {
  pending: { status: "Pending" },
  uncertain: { status: "Uncertain" },
  awaiting_approval: { stage: "awaiting_approval" },
  awaiting_review: { stage: "awaiting_review" },
} as const;

export async function collectMetrics(context: ApiContext): Promise<Registry> {
  const parts = await Promise.all([
    queueMetrics(context),
    jobMetrics(context),
    providerMetrics(context),
    roomMetrics(context),
    counters(context),
  ]);
  // prom-client's way to serve figures that were counted in other processes.
  return AggregatorRegistry.aggregate([parts.flat().map((metric) => ({ ...metric, aggregator: "sum" }))]);
}

const metric = (type: Metric["type"], name: string, help: string, values: Sample[]): Metric => ({
  name: `onetake_${name}`,
  type,
  help,
  values,
});

const secondsSince = (now: Instant, instant?: Instant): number => (instant ? Math.max(now - instant, 0) / 1_000 : 0);

async function queueMetrics({ catalogue, ledger, queues, now }: ApiContext): Promise<Metric[]> {
  const parkedIn = async (queue: string): Promise<number> => {
    const lane = catalogue.lanes.find((each) => laneQueue(each) === queue);
    return lane ? ledger.parked.count(lane) : 0;
  };
  const each = (read: (queue: string) => Promise<number>): Promise<Sample[]> =>
    Promise.all(queueNames(catalogue).map(async (queue) => ({ labels: { queue }, value: await read(queue) })));
  const [backlogs, ages, workers] = await Promise.all([
    each(async (queue) => (await queues.backlog(queue)) + (await parkedIn(queue))),
    each((queue) => queues.oldestDueAt(queue).then((dueAt) => secondsSince(now(), dueAt))),
    each(async (queue) => (await queues.countWorkers(queue)) ?? NaN),
  ]);
  return [
    metric("gauge", "queue_backlog", "Steps of jobs that are queued, held back or running", backlogs),
    metric("gauge", "queue_oldest_seconds", "How long the oldest unfinished step has been due", ages),
    metric("gauge", "queue_workers", "Connected workers; NaN where Redis does not list its clients", workers),
  ];
}

async function jobMetrics({ ledger, now }: ApiContext): Promise<Metric[]> {
  const states = await Promise.all(
    Object.entries(STATES).map(async ([state, filter]) => ({
      labels: { state },
      ...(await ledger.jobs.countAndOldest(filter)),
    })),
  );
  const counts = states.map(({ labels, count }) => ({ labels, value: count }));
  const ages = states.map(({ labels, oldestAt }) => ({ labels, value: secondsSince(now(), oldestAt) }));
  return [
    metric("gauge", "jobs", "Jobs in this state now; pending includes those awaiting a person", counts),
    metric("gauge", "jobs_oldest_seconds", "Time since the oldest job in this state was submitted", ages),
  ];
}

async function providerMetrics(context: ApiContext): Promise<Metric[]> {
  const { catalogue, access } = context;
  const off = await access.controls.switchedOff();
  const waits = catalogue.lanes.map(async (lane) => {
    const reason = off.has(`provider ${lane.provider}`) ? "disabled" : (await waitOf(context, lane))?.reason;
    return { labels: { queue: laneQueue(lane), reason: reason ?? "" }, value: Number(reason !== undefined) };
  });
  return [
    metric(
      "gauge",
      "provider_waiting",
      "1 while a provider's calls are held back: rate_limited, disabled, late_replies, or an open circuit's error code",
      await Promise.all(waits),
    ),
  ];
}

async function roomMetrics(context: ApiContext): Promise<Metric[]> {
  const rooms = Object.entries(await roomOf(context));
  const each = (figure: keyof Room): Sample[] =>
    rooms.flatMap(([store, room]) => (room ? { labels: { store }, value: Number(room[figure]) } : []));
  return [
    metric(
      "gauge",
      "room_used_bytes",
      "What is used of Redis's memory, and of the disk that has the files",
      each("usedBytes"),
    ),
    metric("gauge", "room_limit_bytes", "What each of those can hold", each("limitBytes")),
    metric("gauge", "room_low", "1 once it is time to make room", each("isLow")),
  ];
}

async function counters(context: ApiContext): Promise<Metric[]> {
  const { currency } = context.catalogue;
  const [counts, tenants] = await Promise.all([context.meters.read(), context.access.tenants()]);
  // Prometheus would miss the first rise of a series that it had not seen at 0. These are added to the counts.
  const zeros = (label: string, values: string[], more = {}): Sample[] =>
    values.map((value) => ({ labels: { [label]: value, ...more }, value: 0 }));
  const samples = (name: keyof MeterValues, ...names: string[]): Sample[] =>
    (counts[name] ?? []).map(({ labels, value }) => ({
      labels: Object.fromEntries(names.map((label, at) => [label, labels[at] ?? ""])),
      value,
    }));
  const money = (name: keyof MeterValues): Sample[] =>
    samples(name, "tenant").map(({ labels, value }) => ({ labels: { ...labels, currency }, value: fromMicros(value) }));
  return [
    metric("counter", "jobs_ended_total", "Jobs that left Pending", samples("jobsEnded", "kind", "status", "code")),
    metric("counter", "charged_total", "Money charged", [
      ...money("microsCharged"),
      ...zeros("tenant", tenants, { currency }),
    ]),
    metric("counter", "saved_total", "What reused calls would have cost", [
      ...money("microsSaved"),
      ...zeros("tenant", tenants, { currency }),
    ]),
    metric("counter", "taken_back_total", "Charges that later proved not to be owed", money("microsTakenBack")),
    metric("counter", "webhook_tries_total", "Tries to deliver a webhook", [
      ...samples("webhookTries", "outcome"),
      ...zeros("outcome", ["delivered", "failed", "given_up"]),
    ]),
    metric("counter", "storage_faults_total", "Reads and writes of files that failed in a worker", [
      ...samples("storageFaults"),
      { labels: {}, value: 0 },
    ]),
    metric(
      "counter",
      "provider_calls_total",
      "Calls sent: delivered, accepted as a task or a link, throttled, unavailable, refused or unknown",
      samples("attempts", "provider", "medium", "outcome"),
    ),
    metric(
      "histogram",
      "provider_call_seconds",
      "Time from sending a call to its answer, without a task's time to run",
      latencies(counts),
    ),
  ];
}

function latencies({ attemptMs = [], attemptsWithin = [] }: Partial<MeterValues>): Sample[] {
  return attemptMs.flatMap(({ labels: [provider, medium], value: totalMs }) => {
    const buckets = attemptsWithin.filter(({ labels }) => labels[0] === provider && labels[1] === medium);
    const within = (bound: number): number =>
      buckets.reduce((sum, { labels, value }) => sum + (Number(labels[2]) <= bound ? value : 0), 0);
    const sample = (suffix: string, value: number, more = {}): Sample => ({
      metricName: `onetake_provider_call_seconds_${suffix}`,
      labels: { provider, medium, ...more },
      value,
    });
    return [
      ...ATTEMPT_SECONDS.map((bound) =>
        sample("bucket", within(bound), { le: bound < Infinity ? `${bound}` : "+Inf" }),
      ),
      sample("sum", totalMs / 1_000),
      sample("count", within(Infinity)),
    ];
  });
}
