/** What a cell shows. numfmt applies the format; this file settles what a workbook leaves to the reader's computer. */
import { format, getFormatDateInfo, getFormatFromId, isValidFormat } from "numfmt";

const GENERAL = /^(General|@|G\/.*)?$/i;
/** Excel's own limit on a format's length. */
const MAX_FORMAT_CHARS = 255;
const DAYS_FROM_1900_TO_1904 = 1462;

/** The system's date reads 3/4 or 4/3 by the computer that opens it. This form means one day, and buys one job. */
const SYSTEM_DATE = "yyyy-mm-dd";
const SYSTEM_LONG_DATE = /^\[\$-(F800|x-sysdate)\]/i;
const CHINESE_HALF_DAY = "上午/下午";

/** Workbooks give these formats by number alone. From 27 up they are East Asian, and here as Chinese Excel has them. */
const REGIONAL: [code: string, ids: number[]][] = [
  [SYSTEM_DATE, [14, 30]],
  [`${SYSTEM_DATE} h:mm`, [22]],
  ['yyyy"年"m"月"', [27, 36, 50, 52, 57]],
  ['m"月"d"日"', [28, 29, 51, 53, 54, 58]],
  ['yyyy"年"m"月"d"日"', [31]],
  ['h"时"mm"分"', [32]],
  ['h"时"mm"分"ss"秒"', [33]],
  [`${CHINESE_HALF_DAY}h"时"mm"分"`, [34, 55]],
  [`${CHINESE_HALF_DAY}h"时"mm"分"ss"秒"`, [35, 56]],
];

export const builtInFormat = (id: number): string =>
  REGIONAL.find(([, ids]) => ids.includes(id))?.[0] ?? getFormatFromId(id, "en");

/** A number is formatted only once its column is known, since a width is its value and a text is what it shows. */
export class NumberCell {
  constructor(
    readonly value: number,
    readonly code: string,
    private readonly countsFrom1904: boolean,
  ) {}

  /** Undefined when the format cannot be followed faithfully. */
  get shown(): string | undefined {
    const { value } = this;
    // Excel shortens a long whole number to fit its column, but the digits are what was typed.
    if (GENERAL.test(this.code)) return Number.isSafeInteger(value) ? String(value) : format("General", value);
    const code = SYSTEM_LONG_DATE.test(this.code) ? SYSTEM_DATE : this.code;
    const hasHalfDay = code.includes(CHINESE_HALF_DAY);
    // numfmt ignores the marks for other numerals, and Japanese Excel shows days under the numbers of these times.
    if (code.length > MAX_FORMAT_CHARS || /\[(DB|Nat)Num/i.test(code) || (hasHalfDay && value >= 1)) return undefined;
    try {
      const pattern = code.replace(CHINESE_HALF_DAY, "AM/PM");
      const { year, month, day } = getFormatDateInfo(pattern);
      const shift = this.countsFrom1904 && (year || month || day) ? DAYS_FROM_1900_TO_1904 : 0;
      const options = { locale: hasHalfDay ? "zh-CN" : "en", dateErrorThrows: true, dateSpanLarge: false };
      // Formats pad with spaces to line figures up.
      return format(pattern, value + shift, options).replace(/ +/g, " ");
    } catch {
      return undefined;
    }
  }

  toJSON(): number {
    return this.value;
  }
}

/** A format may put words around text, as `"Dr. "@` does. One that repeats the text is not followed. */
export function shownText(text: string, code: string): string {
  const addsWords = code !== "@" && code.length <= MAX_FORMAT_CHARS && code.split("@").length === 2;
  return addsWords && text && isValidFormat(code) ? format(code, text) : text;
}
