import type { Vendor } from "./adapter.ts";
import * as vendors from "./vendors/index.ts";

export type VendorName = keyof typeof vendors;
export const VENDORS: Record<VendorName, Vendor> = vendors;
export const VENDOR_NAMES = Object.keys(VENDORS) as VendorName[];
