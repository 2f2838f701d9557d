import { builtin } from "./builtin/index.ts";

export const VENDORS = { builtin };
export type VendorName = keyof typeof VENDORS;
export const VENDOR_NAMES = Object.keys(VENDORS) as VendorName[];
