import type { CardTheme } from "@onetake/contracts";

/** Each of the three inks has a contrast of at least 4.5:1 with `tint`, and with `ground` whatever shows through it. */
export interface Theme {
  ground: string;
  /** Behind code, and in the cover's shapes. */
  tint: string;
  ink: string;
  softInk: string;
  accent: string;
}

export const THEMES: Record<CardTheme, Theme> = {
  paper: { ground: "#fbf7ee", tint: "#f1e8d6", ink: "#2b2620", softInk: "#62584a", accent: "#a63a16" },
  night: { ground: "#161b26", tint: "#252d3e", ink: "#eceff5", softInk: "#b0b9ca", accent: "#f5c469" },
  mint: { ground: "#f3faf6", tint: "#dcefe4", ink: "#1b2b25", softInk: "#475f55", accent: "#0b6b4d" },
};

/** On a background, the words lie on a sheet of `ground` that is this opaque. */
export const SHEET_OPACITY = 0.94;
