import { strict } from "chrono-node/en";

const CHINA_MINUTES = 480;
const DATE_CHARS = 100;

/** Chinese dates and times, the two names of UTC and fractions of a millisecond, in forms that the parser knows. */
const RESPELLINGS: [RegExp, string][] = [
  [/\(?(?:星期|周|週)[一二三四五六日天]\)?,?/, " "],
  [/(\d{4})\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]?/, "$1/$2/$3 "],
  [/(\d+) (\d+)月 (\d{4})/, "$3/$2/$1"],
  [/(\d+)分(\d+)秒/, "$1:$2"],
  [/(\d+)[时時点]([\d:]+)分?/, "$1:$2"],
  [/(?:下午|晚上)\s*([\d:]+)/, "$1 pm"],
  [/(?:上午|早上|凌晨)\s*([\d:]+)/, "$1 am"],
  [/ (?:UT|Z)$/, " UTC"],
  [/(:\d\d\.\d{3})\d+/, "$1"],
];

/** In ISO 8601, or empty if the day is not certain. A time with no zone is China's in a Chinese feed, and else UTC. */
export function dateOf(written: string, { isChinese }: { isChinese: boolean }): string {
  const text = RESPELLINGS.reduce(
    (text, [from, to]) => text.replace(from, to),
    written.slice(0, DATE_CHARS).normalize("NFKC"),
  );
  const [, first = 0, second = 0] = /(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d\d/.exec(text)?.map(Number) ?? [];
  if (first !== second && Math.max(first, second) <= 12) return "";
  const timezone = isChinese ? CHINA_MINUTES : 0;
  const start = strict.parse(
    text.replace(/\s+/g, " "),
    { timezone },
    isChinese ? { timezones: { CST: timezone } } : {},
  )[0]?.start;
  if (!start?.isCertain("year") || !start.isCertain("day")) return "";
  // The parser takes a bare day for its noon, which is still that day in UTC.
  const time = start.date().toISOString();
  return start.isCertain("hour") ? time : `${time.slice(0, 10)}T00:00:00.000Z`;
}
