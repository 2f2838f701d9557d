import { createHmac, randomUUID } from "node:crypto";
import type { Call, Job } from "./records.ts";

type Owner = Pick<Job, "secret">;

export const newFileSecret = (): string => randomUUID();

const digest = ({ secret }: Owner, label: string): string => createHmac("sha256", secret).update(label).digest("hex");

/** Shared by all of a job's files, so that storage can list them. */
export const filePrefix = (job: Owner): string => digest(job, "prefix").slice(0, 16);

/** A name, less its extension, that any worker can work out from the ledger and nobody can guess from a sibling's. */
export const fileStem = (job: Owner, ...label: (string | number)[]): string =>
  filePrefix(job) + digest(job, label.join(".")).slice(0, 24);

/** Where a take's reply is kept, as it came, until it has been read. `/files` does not serve it. */
export const replyName = (job: Owner, { index, take }: Pick<Call, "index" | "take">): string =>
  `${fileStem(job, index, take, "reply")}.reply`;

/** A history's copy may differ from the reply's, and both can arrive, so neither may take the other's name. */
export const resultStem = (
  job: Owner,
  { index, take }: Pick<Call, "index" | "take">,
  at: number,
  isAdopted?: boolean,
): string => (isAdopted ? fileStem(job, index, take, at, "adopted") : fileStem(job, index, take, at));

/** The job's own copy of a file that its request named. `/files` does not serve it. */
export const inputName = (job: Owner, sha256: string): string => `${fileStem(job, "input", sha256)}.input`;

/** Lets whoever has a receipt play the job without a key. */
export const streamTokenOf = (job: Owner): string => digest(job, "stream").slice(0, 32);
