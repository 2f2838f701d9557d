import chinese from "nzh/cn";

const DIGITS = "零一二三四五六七八九";
const NUMBER = /(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(\d+))?([%％])?(\s*年)?/g;

/** From this many digits on, a number written without commas is a phone or order number, not a quantity. */
const LONG_NUMBER = 9;

const digitByDigit = (digits: string): string => digits.replace(/\d/g, (digit) => DIGITS.charAt(Number(digit)));

/** eSpeak NG's Mandarin drops zeros and decimal points: it reads 105 as 一百五, which means 150. */
export function spellNumbers(text: string): string {
  const halfWidth = text.replace(/[０-９]/g, (digit) => digit.normalize("NFKC"));
  return halfWidth.replace(NUMBER, (_all, whole: string, fraction?: string, percent?: string, year?: string) => {
    const isYear = year !== undefined && /^\d{4}$/.test(whole) && !fraction;
    const isName = isYear || /^0\d/.test(whole) || (!whole.includes(",") && whole.length >= LONG_NUMBER);
    const integer = isName ? digitByDigit(whole) : chinese.encodeS(whole.replaceAll(",", ""));
    return `${percent ? "百分之" : ""}${integer}${fraction ? `点${digitByDigit(fraction)}` : ""}${year ?? ""}`;
  });
}
