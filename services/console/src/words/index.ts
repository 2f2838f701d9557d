import { en } from "./en.ts";
import { zh } from "./zh.ts";

const STORAGE_KEY = "onetake.language";

export const language = (localStorage.getItem(STORAGE_KEY) ?? navigator.language).startsWith("zh") ? "zh-CN" : "en";
export const otherLanguage = language === "en" ? { tag: "zh-CN", name: "中文" } : { tag: "en", name: "English" };
export const t = language === "en" ? en : zh;

export function switchLanguage(): void {
  localStorage.setItem(STORAGE_KEY, otherLanguage.tag);
  location.reload();
}
