import type { Place } from "./rewrite.ts";

/** An unsigned number, with or without thousands commas and decimals. */
export const NUMBER = String.raw`(?:(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,16})(?:\.\d{1,16})?(?!\d))`;

/** Keeps a rule out of names such as B-52 and H1N1, and out of the middle of a number. */
export const START = String.raw`(?<!\w|\d[.:/]|\w-|\d,(?=\d{3}(?!\d)))`;
export const END = String.raw`(?!\d|[.:/]\d)`;

export const DASH = String.raw`(?: ?[-–—~] ?)`;
export const YEAR = String.raw`(?:1\d|20)\d\d`;
export const MONTH = String.raw`(?:1[0-2]|0?[1-9])`;
export const DAY = String.raw`(?:3[01]|[12]\d|0?[1-9])`;
export const CLOCK = String.raw`(?<hour>2[0-4]|[01]?\d):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d))?`;

/** Digits in the shape of a phone, card or identity number. */
export const GROUPED_DIGITS = `(?:${[
  String.raw`\+\d{1,3}[ \-]?(?:\(\d{1,4}\) ?\d{3,8}(?:[ \-]\d{2,8}){0,3}|\d{1,4}(?:[ \-]\d{2,8}){2,4}|\d{7,12})`,
  String.raw`\(\d{3,4}\) ?\d{3,4}[ \-]?\d{4}`,
  String.raw`(?:1-)?\d{3,6}(?:-\d{2,8}){2,5}`,
  String.raw`0\d{2,4}[ \-]\d{3,4}[ \-]?\d{3,4}`,
  String.raw`\d{3}[ .]\d{3,4}[ .]\d{4}`,
  String.raw`\d{4}(?: \d{4}){3}(?: \d{1,3})?`,
].join("|")})`;

export const valueOf = (number: string): number => Number(number.replaceAll(",", ""));

/** Whether 100-1000 or 555-0199 goes up, as a range does and a score mostly does not. */
export const rises = (from: string, to: string): boolean => valueOf(from) < valueOf(to);

/** A local phone number such as 555-1234 differs from a range such as 500-1000 in not being round. */
export const isLocalPhone = (text: string): boolean => /^\d{3}-(?:0\d{3}|\d{3}[1-9])$|^\d{4}-0\d{3}$/.test(text);

/** Whether the match is a part of a sum, where a dash subtracts and a slash divides. */
export const isInSum = ({ before, after }: Place): boolean =>
  /^[\d .+\-*/×÷()]*=/.test(after) || /[\d)] ?[+*×÷] ?$/.test(before);

/** Gives each sign one form, so that the rules need to know only that one. */
export function inPlainForms(text: string): string {
  return text
    .replace(/[０-９Ａ-Ｚａ-ｚ＃＄％＆＊＋－／＜＝＞＠～￠￡￥￦℃℉]/g, (sign) => sign.normalize("NFKC"))
    .replace(/(?<=\d)[．：](?=\d)/g, (sign) => sign.normalize("NFKC"))
    .replace(/[㎎-㎏㎐-㎓㎖㎜-㎥]/g, (unit) => unit.normalize("NFKC").replace("2", "²").replace("3", "³"))
    .replace(/(?<=\d)[¼-¾⅐-⅞]/g, " $&")
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => fraction.normalize("NFKC"))
    .replace(/[①-⑳]/g, (number) => `${number.normalize("NFKC")}, `)
    .replace(/(?<=\d) ?∶ ?(?=\d)/g, ":")
    .replace(/[−‐‑]|(?<=^|[\s(（：，])–(?<!\d –)(?=\d)/g, "-")
    .replaceAll("⁄", "/")
    .replaceAll("〜", "~")
    .replace(/[\u00a0\u2009\u202f]/g, " ");
}
