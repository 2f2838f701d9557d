import type { PlannedCall } from "@onetake/contracts";
import type { Call } from "../records.ts";

/** Each field is named, because spreading objects of many shapes would be the dearest part of admission. */
export const newCall = (planned: PlannedCall, index: number): Call => ({
  index,
  state: planned.files ? "done" : planned.isRepeat ? "repeat" : "unsent",
  order: planned.order,
  entryId: planned.entryId,
  units: planned.units,
  unitPrice: planned.unitPrice,
  turn: planned.turn,
  role: planned.role,
  pauseBefore: planned.pauseBefore,
  tempo: planned.tempo,
  written: planned.written,
  hasDelivery: planned.hasDelivery,
  isFitted: planned.isFitted,
  files: planned.files,
  readAt: planned.readAt,
  origin: planned.origin,
  mayReuse: planned.mayReuse,
  awaits: planned.awaits,
  repeats: planned.repeats,
  ticket: 0,
  take: 1,
  attempts: 0,
});
