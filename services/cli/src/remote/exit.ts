import type { Receipt } from "@onetake/contracts";

export const EXIT = { ok: 0, failed: 1, usage: 2, uncertain: 3, interrupted: 130 } as const;

/** Doubt outranks failure, since it needs a decision and may have cost money. */
export function exitCodeFor(receipts: readonly Pick<Receipt, "status">[]): number {
  if (receipts.some(({ status }) => status === "Uncertain")) return EXIT.uncertain;
  return receipts.some(({ status }) => status === "Failed") ? EXIT.failed : EXIT.ok;
}
