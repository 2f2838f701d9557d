/** Starts what was agreed to, and brings each row's file into the folder. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { type Onetake, OnetakeError } from "@onetake/client";
import { isUnsettled, type Receipt } from "@onetake/contracts";
import pMap from "p-map";
import { reasonsToWait } from "../remote/follow.ts";
import { replaceFile } from "../remote/output-file.ts";
import { downloadAs } from "../remote/picture-format.ts";
import { type Progress, withProgress } from "../remote/progress.ts";
import { EXTENSIONS } from "./file-names.ts";
import type { Item } from "./items.ts";
import { keyOf, savedFiles, writeManifest } from "./manifest.ts";
import { type Plan, REQUESTS_AT_ONCE } from "./plan.ts";
import { type Outcome, resultsOf, type RowResult, type SavedFile } from "./results.ts";

/** The outcome of every job of the sheet so far, by requestId. */
export async function startJobs(client: Onetake, plan: Plan, retries: Receipt[]): Promise<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>(plan.existing.map((receipt) => [receipt.requestId, { receipt }]));
  for (const [requestId, refusal] of plan.putOff) outcomes.set(requestId, { refusal });
  const requests = plan.purchases.map(({ request }) => request);
  const answers = await client.submitAll(requests);
  for (const [at, { requestId }] of requests.entries()) {
    const answer = answers[at];
    outcomes.set(requestId, answer && "problem" in answer ? { refusal: answer.problem.detail } : { receipt: answer });
  }
  const retry = async (receipt: Receipt): Promise<void> => {
    try {
      outcomes.set(receipt.requestId, { receipt: await client.retry(receipt.id, receipt) });
    } catch (error) {
      if (!(error instanceof OnetakeError && error.problem)) throw error;
      outcomes.set(receipt.requestId, { receipt, refusal: error.message });
    }
  };
  await pMap(retries, retry, { concurrency: REQUESTS_AT_ONCE });
  return outcomes;
}

export async function collectFiles(
  client: Onetake,
  items: Item[],
  outcomes: Map<string, Outcome>,
  folder: string,
): Promise<RowResult[]> {
  const deliveries = new Map<Item, SavedFile>();
  const saved = savedFiles(folder);
  const save = (): void => writeManifest(folder, resultsOf(items, outcomes, deliveries));
  const collect = async (item: Item, { bar, tellOnce, signal }: Progress): Promise<void> => {
    const onProgress = (receipt: Receipt): void => reasonsToWait(receipt).forEach(tellOnce);
    const outcome = outcomes.get(item.request.requestId);
    if (outcome?.receipt && isUnsettled(outcome.receipt)) {
      onProgress(outcome.receipt);
      outcome.receipt = await client.wait(outcome.receipt.id, { signal, onProgress });
    }
    if (outcome?.receipt?.status === "Succeeded") {
      const { receipt } = outcome;
      deliveries.set(
        item,
        receipt.expiredAt
          ? await keepSaved(saved, receipt, item, folder)
          : await deliver(client, receipt, item, folder),
      );
    }
    bar.increment();
  };

  // Written at once, so that the jobs are on record however this process ends.
  save();
  const format = "{bar} {value}/{total} rows, {duration_formatted}";
  await withProgress({ format, total: items.length, subject: "the jobs", save }, (progress) =>
    pMap(items, (item) => collect(item, progress), { concurrency: REQUESTS_AT_ONCE }),
  );
  return resultsOf(items, outcomes, deliveries);
}

const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

/** The service no longer has an expired job's file, but an earlier run may have saved it, perhaps for another row. */
async function keepSaved(
  saved: Map<string, string>,
  { id }: Receipt,
  { stem }: Item,
  folder: string,
): Promise<SavedFile> {
  const earlier = saved.get(keyOf({ jobId: id, name: stem })) ?? saved.get(id);
  if (!earlier)
    return {
      status: "Failed",
      message: "Its job has expired, and no file of it is here. Add --refresh to buy it anew.",
      nextAction: undefined,
    };
  const [file, bytes] = [stem + extname(earlier), await readFile(join(folder, earlier))];
  // The file of that name may be the only copy of another expired row's.
  if (file !== earlier && existsSync(join(folder, file)))
    return {
      status: "Failed",
      message: `Its job has expired, and its file is ${earlier}. Move ${file} away, and run this again.`,
      nextAction: undefined,
    };
  if (file !== earlier) replaceFile(join(folder, file), bytes);
  return { file, sha256: hashOf(bytes), message: undefined, nextAction: undefined };
}

async function deliver(
  client: Onetake,
  { outputs }: Receipt,
  { stem, picture }: Item,
  folder: string,
): Promise<SavedFile> {
  const [output] = outputs;
  if (!output) return { status: "Failed", message: "Its job was deleted. Change the row to buy it anew." };
  const file = `${stem}.${picture?.extension ?? EXTENSIONS[output.mediaType] ?? "bin"}`;
  const path = join(folder, file);
  const present = await readFile(path).catch(() => undefined);
  try {
    if (picture && output.mediaType !== `image/${picture.format}`) {
      const converted = await downloadAs(client, output, picture.format);
      if (!present?.equals(converted)) replaceFile(path, converted);
      return { file, sha256: hashOf(converted) };
    }
    if (!present || hashOf(present) !== output.sha256) await client.save(output, path);
    return { file };
  } catch (error) {
    return { status: "Failed", message: `Made but not saved; running again is free. ${(error as Error).message}` };
  }
}
