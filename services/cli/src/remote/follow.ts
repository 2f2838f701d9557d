import type { Onetake } from "@onetake/client";
import type { Receipt } from "@onetake/contracts";
import { printable } from "./printable.ts";

/** Waits for a job to leave `Pending`, with its progress on stderr. */
export async function follow(client: Onetake, job: Receipt): Promise<Receipt> {
  if (job.status !== "Pending") return job;
  const { stderr } = process;
  const ERASE_LINE = "\r\x1b[K";
  const told = new Set<string>();
  const tellOnce = (line: string): void => {
    if (!told.has(line)) stderr.write(`${stderr.isTTY ? ERASE_LINE : ""}${line}\n`);
    told.add(line);
  };
  const onProgress = ({ id, stage, progress, warnings }: Receipt): void => {
    if (!stage) return;
    for (const { message } of warnings) tellOnce(printable(message));
    const line = `${printable(id)} ${stage}: ${progress.done} of ${progress.total} done`;
    if (stderr.isTTY) stderr.write(ERASE_LINE + line);
    else tellOnce(line);
  };
  onProgress(job);
  try {
    return await client.wait(job.id, { onProgress });
  } finally {
    if (stderr.isTTY) stderr.write(ERASE_LINE);
  }
}
