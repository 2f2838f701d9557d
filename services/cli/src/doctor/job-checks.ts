import { Onetake } from "@onetake/client";
import type { Receipt } from "@onetake/contracts";
import { confirmSpend } from "../remote/confirm.ts";
import { asRefusal } from "../remote/connect.ts";
import { totalOf } from "../remote/price.ts";
import { type Check, isFault, outcomes, waitsFor } from "./check.ts";
import { quoteSamples, type Sample } from "./samples.ts";
import type { Target } from "./target.ts";

export interface Spending {
  live?: boolean;
  yes?: boolean;
}

const RECEIPT = outcomes("receipt", "job");
const PATIENCE_SECONDS = 120;

/** Runs a free job from end to end, and with `live` one job for each provider. */
export async function checkJobs(
  { url, callerKey: key }: Target,
  earlier: Check[],
  spending: Spending,
): Promise<Check[]> {
  const faults = earlier.filter(isFault);
  const blocker = faults.find(({ layer }) => layer !== "call");
  if (blocker || !url || !key) return [RECEIPT.skipped(blocker ? waitsFor(blocker) : "Needs a caller key.")];

  const client = new Onetake({ url, key, retries: 2 });
  try {
    const quoted = await quoteSamples(client);
    if (quoted.length === 0) return [RECEIPT.fault("No job could be quoted. Give this key a voice or an image model.")];
    const samples = quoted.filter(({ provider }) => !faults.some(({ name }) => name === provider));
    if (samples.length === 0) return [RECEIPT.skipped("Waits for a provider that works.")];
    return await (spending.live ? runLive(client, samples, spending) : runFree(client, samples));
  } catch (error) {
    return [RECEIPT.fault(asRefusal(error).message)];
  }
}

async function runFree(client: Onetake, samples: Sample[]): Promise<Check[]> {
  const free = samples.find(({ quote }) => quote.cost.estimated === 0);
  if (!free)
    return [RECEIPT.skipped("A dry run passed, but no working provider has anything free. --live buys a real job.")];
  const job = await finish(client, free);
  return [job.status === "Succeeded" ? await readBack(client, [job]) : RECEIPT.fault(troubleOf(job))];
}

async function runLive(client: Onetake, samples: Sample[], { yes }: Spending): Promise<Check[]> {
  const summary = `One call each to ${samples.map(({ provider }) => provider).join(", ")}`;
  await confirmSpend(totalOf(samples), summary, { yes });

  const runs = await Promise.all(samples.map(async (sample) => ({ ...sample, job: await finish(client, sample) })));
  const calls = runs.map(({ provider, job }) => {
    const { ok, fault } = outcomes("call", `${provider} (live)`);
    return job.status === "Succeeded" ? ok(`${job.id} succeeded.`) : fault(troubleOf(job));
  });
  const made = runs.map(({ job }) => job).filter(({ status }) => status === "Succeeded");
  return [...calls, made.length > 0 ? await readBack(client, made) : RECEIPT.skipped("Waits for a call that works.")];
}

/** The job once it has ended, or as it stood when it was given up. */
async function finish(client: Onetake, { request }: Sample): Promise<Receipt> {
  let latest = await client.submit(request);
  const signal = AbortSignal.timeout(PATIENCE_SECONDS * 1_000);
  try {
    return await client.wait(latest.id, { signal, onProgress: (receipt) => (latest = receipt) });
  } catch (error) {
    if (!signal.aborted) throw error;
    // Left in its queue, it would be bought later, with nobody there to see.
    await client.cancel(latest.id).catch(() => undefined);
    return latest;
  }
}

function troubleOf({ id, status, error, warnings }: Receipt): string {
  const cause = error?.message ?? warnings[0]?.message ?? `It did not end in ${PATIENCE_SECONDS} seconds.`;
  return `${id} was ${status}. ${cause} See \`onetake jobs show ${id}\`.`;
}

async function readBack(client: Onetake, jobs: Receipt[]): Promise<Check> {
  try {
    for (const output of jobs.flatMap(({ outputs }) => outputs)) await client.download(output);
  } catch (error) {
    const remedy = "Check ONETAKE_PUBLIC_URL, and that the API and the workers share their storage.";
    return RECEIPT.fault(`${asRefusal(error).message} ${remedy}`);
  }
  return RECEIPT.ok(`Each file was downloaded, and matches its receipt: ${jobs.map(({ id }) => id).join(", ")}.`);
}
