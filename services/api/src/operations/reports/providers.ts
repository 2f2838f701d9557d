/** How each provider and each kind of job is doing, for the admin. */
import { switchNameOf } from "@onetake/catalogue";
import { JobKind, type Lane, LIMITS, type ProviderList } from "@onetake/contracts";
import { SEND_WITHIN_MS, waitingSinceOf } from "@onetake/ledger";
import { laneQueue } from "@onetake/queue";
import type { ApiContext } from "../../context/index.ts";
import { waitOf } from "../../context/lane-waits.ts";

type Provider = ProviderList["providers"][number];

/** A job that was approved or retried has a later deadline than its age says, so several of the oldest are read. */
const OLDEST_READ = 50;

const timeOf = (instant: number): string => new Date(instant).toISOString();

export async function listProviders(context: ApiContext): Promise<ProviderList> {
  const { catalogue, ledger, access } = context;
  const off = await access.controls.switchedOff();
  const channels = [...catalogue.channels.values()].map(({ name, type }) => ({
    name: switchNameOf(name),
    entry: { type, requestsPerMinute: undefined },
    concurrency: LIMITS.postsAtOnce,
  }));
  const providers = [...catalogue.providers.values(), ...channels].map(
    async ({ name, entry, concurrency }): Promise<Provider> => {
      const lanes = catalogue.lanes.filter(({ provider }) => provider === name);
      return {
        name,
        type: entry.type,
        enabled: !off.has(`provider ${name}`),
        concurrency,
        requestsPerMinute: entry.requestsPerMinute ?? null,
        ...(await failuresOf(context, name)),
        queues: await Promise.all(lanes.map((lane) => describeQueue(context, lane))),
      };
    },
  );
  const kinds = JobKind.options.map(async (kind) => {
    const enabled = !off.has(`kind ${kind}`);
    return { kind, enabled, waiting: enabled ? null : await waitingJobsOf(context, kind) };
  });
  const [missing, ...lists] = await Promise.all([
    ledger.parked.missingProviders(catalogue.providers),
    Promise.all(providers),
    Promise.all(kinds),
  ]);
  return { providers: lists[0], missing, kinds: lists[1] };
}

async function describeQueue(context: ApiContext, lane: Lane): Promise<Provider["queues"][number]> {
  const [wait, queued, parked] = await Promise.all([
    waitOf(context, lane),
    context.queues.backlog(laneQueue(lane)),
    context.ledger.parked.count(lane),
  ]);
  const backlog = queued + parked;
  // Only a call can try the provider again, so with none the time of the next try may be long past.
  const isWaiting = wait && (backlog > 0 || wait.until > context.now());
  return {
    medium: lane.medium,
    backlog,
    waiting: isWaiting ? { ...wait, until: timeOf(wait.until) } : null,
  };
}

async function failuresOf(
  { queues, ledger }: ApiContext,
  name: string,
): Promise<Pick<Provider, "failures" | "lastError">> {
  const recent = await queues.recentFailures.of(name);
  const failures = recent.map(({ at, code, jobId, index }) => ({ at: timeOf(at), code, jobId, call: index + 1 }));
  const [last] = failures;
  const events = last ? await ledger.jobs.events(last.jobId) : [];
  const event = events.findLast(({ type, call }) => type === "attempt_failed" && call === last?.call);
  return { failures, lastError: event?.message ?? null };
}

async function waitingJobsOf(
  { ledger, access }: ApiContext,
  kind: JobKind,
): Promise<ProviderList["kinds"][number]["waiting"]> {
  let [jobs, oldest] = [0, [] as string[]];
  for (const tenant of await access.tenants()) {
    for await (const ids of ledger.jobs.pendingIds(tenant, kind)) {
      jobs += ids.length;
      oldest = [...oldest, ...ids.slice(0, OLDEST_READ)].sort().slice(0, OLDEST_READ);
    }
  }
  const starts = (await Promise.all(oldest.map((id) => ledger.jobs.record(id)))).flatMap((job) =>
    job?.tally.unsent ? waitingSinceOf(job) : [],
  );
  return jobs > 0 ? { jobs, expiresAt: starts.length > 0 ? timeOf(Math.min(...starts) + SEND_WITHIN_MS) : null } : null;
}

/** Lets a provider's waiting calls try at once, as after its account has been topped up. */
export async function resumeProvider({ catalogue, ledger, queues }: ApiContext, name: string): Promise<void> {
  const groups = (await ledger.parked.groups()).filter(({ provider }) => provider === name);
  for (const lane of catalogue.lanes.filter(({ provider }) => provider === name)) {
    const targets = groups.flatMap(({ medium, target }) => (medium === lane.medium ? target : []));
    await queues.lanes.probeNow(lane, targets);
  }
}
