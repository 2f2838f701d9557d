/** Revokes, withdraws and erases in a backup's data whatever storage's markers say has been since. */
import { ADMIN, endForErasure, erase, filePrefix, type Job } from "@onetake/ledger";
import { emptyDraft, erase as eraseDraft, filesOf, retitle, withdrawn } from "@onetake/publishing";
import { isMarked, removeAll, type Storage } from "@onetake/storage";
import pMap from "p-map";
import type { Stores } from "../wiring/stores.ts";

export const JOBS_AT_ONCE = 16;

type Parts = Pick<Stores, "ledger" | "access" | "drafts"> & { storage: Storage };

/** Gives how many things it took back, and a test for the files that went with them. */
export async function takeBackAgain(parts: Parts): Promise<{ takenBack: number; isErased: (name: string) => boolean }> {
  const others = (await revokeKeys(parts)) + (await eraseEpisodes(parts));
  const customers = await findErasedCustomers(parts);
  const prefixes = await eraseJobs(parts, customers);
  for (const [tenant = "", customer = ""] of [...customers].map((name) => name.split("\t"))) {
    await parts.ledger.customers.forget(tenant, customer);
    await parts.access.controls.changeCustomer(tenant, customer, { budget: null, enabled: true });
  }
  const [drafts, uploads] = [await takeBackDrafts(parts), await eraseUploads(parts)];
  const names = new Set([...drafts.flat(), ...uploads]);
  const [{ length } = ""] = prefixes;
  return {
    takenBack: others + customers.size + prefixes.size + drafts.length + uploads.length,
    isErased: (name) => prefixes.has(name.slice(0, length)) || names.has(name),
  };
}

async function revokeKeys({ access, ledger, storage }: Parts): Promise<number> {
  let count = 0;
  for (const { id, revokedAt } of await access.keys.list()) {
    if (await isMarked(storage, "halted", id)) await ledger.halts.haltKey(id);
    if (revokedAt || !(await isMarked(storage, "revoked", id))) continue;
    await access.keys.revoke(id);
    count += 1;
  }
  return count;
}

async function eraseEpisodes({ ledger: { episodes }, storage }: Parts): Promise<number> {
  let count = 0;
  for (const { id, updatedAt } of await episodes.list()) {
    if (!(await isMarked(storage, "episode", id, Date.parse(updatedAt)))) continue;
    await episodes.remove(id);
    count += 1;
  }
  return count;
}

/** Gives the prefixes of their files. */
async function eraseJobs({ ledger, storage }: Parts, erasedCustomers: Set<string>): Promise<Set<string>> {
  const prefixes = new Set<string>();
  const eraseIfMarked = async (job: Job): Promise<void> => {
    if (job.deletedAt) return;
    if (!erasedCustomers.has(`${job.tenant}\t${job.customer ?? ""}`) && !(await isMarked(storage, "job", job.id)))
      return;
    await ledger.jobs.change(job.id, "all", endForErasure);
    await ledger.jobs.change(job.id, "all", (edit) => erase(edit, ADMIN));
    await removeAll(storage, filePrefix(job));
    prefixes.add(filePrefix(job));
  };
  for await (const jobs of ledger.jobs.each({})) await pMap(jobs, eraseIfMarked, { concurrency: JOBS_AT_ONCE });
  return prefixes;
}

/** Gives each as `<tenant>\t<customer>`. One who was erased before the backup may have come back since. */
async function findErasedCustomers({ access, ledger, storage }: Parts): Promise<Set<string>> {
  const since = (await ledger.customers.lastErasedAt()) + 1;
  const erased = new Set<string>();
  for (const tenant of await access.tenants()) {
    const refused = (await ledger.refusals.of(tenant)).flatMap(({ customer }) => customer ?? []);
    const customers = new Set([...(await access.controls.customersWithSettings(tenant)), ...refused]);
    for await (const page of ledger.usage.customersIn(tenant)) for (const customer of page) customers.add(customer);
    const look = async (customer: string): Promise<void> => {
      if (await isMarked(storage, "customer", `${tenant}\t${customer}`, since)) erased.add(`${tenant}\t${customer}`);
    };
    await pMap(customers, look, { concurrency: JOBS_AT_ONCE });
  }
  return erased;
}

/** Gives the names of the files that each has lost. The drafts of an erased job go with it, as when it is deleted. */
async function takeBackDrafts(parts: Parts): Promise<string[][]> {
  const { drafts, storage } = parts;
  const lost: string[][] = [];
  for await (const draft of drafts.each()) {
    const { id, content, decision, updatedAt } = draft;
    if (!content) continue;
    if ((await isMarked(storage, "draft", id, updatedAt)) || (await drafts.hasLostJob(draft))) {
      await emptyDraft(parts, draft, (found) => eraseDraft(withdrawn(found)));
      lost.push(filesOf(draft).map(({ name }) => name));
    } else if (decision !== "rejected" && (await isMarked(storage, "rejected", id, updatedAt))) {
      await drafts.change(id, withdrawn);
      lost.push([]);
    } else if (decision === "approved" && !draft.post && !draft.isGoingLive) {
      // It may have been edited or replaced since, so a person looks again.
      await drafts.change(id, (found) => retitle(found, found.title));
    }
  }
  return lost;
}

/** Gives the names of their files. */
async function eraseUploads({ access, ledger, storage }: Parts): Promise<string[]> {
  const names: string[] = [];
  for (const tenant of await access.tenants()) {
    for await (const upload of ledger.uploads.each(tenant)) {
      if (!(await isMarked(storage, "upload", upload.name))) continue;
      await storage.remove(upload.name);
      await ledger.uploads.remove(tenant, upload);
      names.push(upload.name);
    }
  }
  return names;
}
