import type { Vendor } from "./adapter.ts";
import * as vendors from "./vendors/index.ts";

export type VendorName = keyof typeof vendors;
export const VENDORS: Record<VendorName, Vendor> = vendors;
export const VENDOR_NAMES = Object.keys(VENDORS) as VendorName[];

/** What `onetake init` can write: each vendor, and the other servers that speak its protocol. */
export const STARTERS: Record<string, Pick<Vendor, "starter" | "chinaStarter">> = Object.fromEntries(
  Object.entries(VENDORS).flatMap(([name, vendor]) => [
    [name, vendor] as const,
    ...Object.entries(vendor.otherStarters ?? {}).map(([other, starter]) => [other, { starter }] as const),
  ]),
);
