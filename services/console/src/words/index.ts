import type { JobKind } from "@onetake/contracts";
import { VIEWS } from "@onetake/kinds/views";
import { en } from "./en.ts";
import { zh } from "./zh.ts";

const STORAGE_KEY = "onetake.language";

export const language = (localStorage.getItem(STORAGE_KEY) ?? navigator.language).startsWith("zh") ? "zh-CN" : "en";
export const otherLanguage = language === "en" ? { tag: "zh-CN", name: "中文" } : { tag: "en", name: "English" };

/** Which words of a kind's view are shown. */
export const viewLanguage = language === "en" ? "en" : "zh";
const kinds = Object.fromEntries(Object.entries(VIEWS).map(([kind, { names }]) => [kind, names[viewLanguage]]));

export const t = { ...(language === "en" ? en : zh), kinds: kinds as Record<JobKind, string> };

export function switchLanguage(): void {
  localStorage.setItem(STORAGE_KEY, otherLanguage.tag);
  location.reload();
}
