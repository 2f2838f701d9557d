import { Problem } from "@onetake/contracts";
import type { Call } from "../records.ts";
import { ADMIN } from "./decisions.ts";
import type { JobEdit } from "./job-edit.ts";

/** The takes that are or may be billed, less the one that gave the tenant its result. */
function lostTakes({ state, take, billed = {}, paidAt, writtenOff = [] }: Call): number[] {
  const isCharged = (each: number): boolean => !writtenOff.includes(each);
  const paid = Object.entries(billed)
    .flatMap(([each, micros]) => (micros > 0 ? Number(each) : []))
    .filter(isCharged);
  const kept = state === "done" ? paid.at(-1) : paidAt && take;
  const doubtful = state === "uncertain" && isCharged(take) ? [take] : [];
  return [...new Set([...paid.filter((each) => each !== kept), ...doubtful])];
}

/** The tenant is not charged for the job's lost attempts, nor for those now in doubt. Needs all of the job's calls. */
export function writeOff(edit: JobEdit): void {
  for (const call of edit.calls.values()) {
    const takes = lostTakes(call);
    if (takes.length > 0)
      edit.giveBack(() => edit.amend(call.index, { writtenOff: [...(call.writtenOff ?? []), ...takes] }));
  }
  if (edit.changedCalls.size === 0)
    throw new Problem("wrong_state", "This job has no lost or doubtful attempt left to write off.");
  edit.record({ type: "written_off", by: ADMIN });
}
