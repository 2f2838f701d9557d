/** Compares what callers were told with what the provider billed and the receiver heard. */
import { until } from "@onetake/testing/until";
import type { Account } from "../simulator/index.ts";
import { type Client, inParallel } from "./client.ts";
import type { Cluster } from "./cluster.ts";

/** Well past a dead worker's locks and deadlines: a service that is silent for this long has stopped. */
const QUIET_MS = 45_000;

export interface Finding {
  requestId: string;
  /** `Lost` if the job is unknown, or has succeeded without its file. */
  status: "Pending" | "Succeeded" | "Failed" | "Uncertain" | "Lost";
  bills: number;
  /** Whether a webhook told of the status in which it ended. */
  wasAnnounced: boolean;
  /** Of a job that did not simply succeed, where the service keeps any. */
  events?: object[];
}

interface Evidence {
  accepted: Map<string, string>;
  client: Client;
  account: Account;
  webhooks: { body: string }[];
  cluster: Cluster;
}

const heardIn = (webhooks: Evidence["webhooks"]) => webhooks.map(({ body }) => JSON.parse(body).data);

async function awaitEnd({ accepted, account, webhooks, cluster }: Evidence) {
  let activity = 0;
  let activeAt = Date.now();
  const isOver = async () => {
    const now = account.bills.length + webhooks.length;
    if (now > activity) [activity, activeAt] = [now, Date.now()];
    const heard = new Set(heardIn(webhooks).map(({ id }) => id));
    if (Date.now() - activeAt > QUIET_MS) return true;
    return [...accepted.keys()].every((id) => heard.has(id)) && cluster.isDrained();
  };
  await until(cluster.signal, isOver, 250);
}

async function statusOf(client: Client, id: string): Promise<Finding["status"]> {
  const { status, body } = await client.request("GET", `/v1/jobs/${id}`);
  if (status >= 300) return "Lost";
  if (body.settlesBy) return "Pending";
  if (body.status !== "Succeeded") return body.status;
  return body.outputs.length === 1 && (await client.isWhole(body.outputs[0])) ? "Succeeded" : "Lost";
}

export async function audit(evidence: Evidence): Promise<Finding[]> {
  const { accepted, client, account, webhooks, cluster } = evidence;
  await awaitEnd(evidence);

  const statuses = new Map<string, Finding["status"]>();
  const lookUp = (ids: Iterable<string>) => inParallel(ids, async (id) => statuses.set(id, await statusOf(client, id)));
  await lookUp(accepted.keys());
  // A webhook can come before the last write, and a late success can follow the webhook that told of doubt.
  const settleBy = Date.now() + QUIET_MS;
  let announced = new Set<string>();
  const isSettled = async () => {
    announced = new Set(heardIn(webhooks).map(({ id, status }) => `${id} ${status}`));
    const unsettled = [...statuses].filter(([id, status]) => status !== "Lost" && !announced.has(`${id} ${status}`));
    if (unsettled.length === 0 || Date.now() > settleBy) return true;
    await lookUp(unsettled.map(([id]) => id));
  };
  await until(cluster.signal, isSettled, 500);

  const findings: Finding[] = [];
  await inParallel(accepted, async ([id, requestId]) => {
    const status = statuses.get(id)!;
    const bills = account.bills.filter(({ text }) => text === requestId).length;
    if (status === "Succeeded" && bills === 0) throw new Error(`${requestId} succeeded, but no bill names it`);
    const wasAnnounced = announced.has(`${id} ${status}`);
    const isPlain = status === "Succeeded" && bills === 1 && wasAnnounced;
    const events = isPlain ? undefined : (await client.request("GET", `/v1/jobs/${id}/events`)).body.events;
    findings.push({ requestId, status, bills, wasAnnounced, events });
  });
  return findings;
}
