import { builtin } from "./builtin/index.ts";
import { elevenlabs } from "./elevenlabs/index.ts";
import { microi } from "./microi/index.ts";
import { minimax } from "./minimax/index.ts";
import { openai } from "./openai/index.ts";
import { replicate } from "./replicate/index.ts";
import { vbox } from "./vbox/index.ts";

export const VENDORS = { builtin, minimax, openai, elevenlabs, replicate, microi, vbox };
export type VendorName = keyof typeof VENDORS;
export const VENDOR_NAMES = Object.keys(VENDORS) as VendorName[];
