import type { PlannedCall } from "@onetake/contracts";
import type { Call } from "../records.ts";

/** Each field is named, because spreading objects of many shapes would be the dearest part of admission. */
export const newCall = (
  { order, units, unitPrice, turn, role, pauseBefore, tempo, written, hasDelivery, isFitted, files }: PlannedCall,
  index: number,
): Call => ({
  index,
  state: files ? "done" : "unsent",
  order,
  units,
  unitPrice,
  turn,
  role,
  pauseBefore,
  tempo,
  written,
  hasDelivery,
  isFitted,
  files,
  ticket: 0,
  take: 1,
  attempts: 0,
});
