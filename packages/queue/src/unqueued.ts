import { Job, type Queue } from "bullmq";

export interface UnqueuedWork {
  name: string;
  jobId: string;
  call?: number;
  since: number;
  until?: number;
}

/** Work that waits in the ledger, in the shape of a delayed task, for a dashboard. It is not stored. */
export const shownAsDelayed = (queue: Queue, { name, since, until = since, ...data }: UnqueuedWork): Job =>
  new Job(
    queue,
    name,
    data,
    { timestamp: since, delay: until - since },
    [data.jobId, data.call ?? []].flat().join("."),
  );
