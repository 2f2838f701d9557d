/** The directions that Onetake itself carries out, on any voice: pauses and speeds. */

const CHINESE_DIGITS = "零一二三四五六七八九";
const ENGLISH_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

const FIGURE = String.raw`-?\d*[.,]?\d+`;
const AMOUNT = String.raw`(${FIGURE}|[${CHINESE_DIGITS}两十]{1,3}|半|half an?|an?|${ENGLISH_NUMBERS.join("|")})`;
const UNIT = String.raw`(ms|milliseconds?|毫秒|s|secs?|seconds?|秒钟?|mins?|minutes?|分钟)`;
const PAUSE = "(?:pauses?|silence|break|beat|停顿|暂停|静音|沉默|停)";
const TIMED_PAUSE = [
  new RegExp(String.raw`^${PAUSE}(?: for| of)?[ :=,]*约?${AMOUNT}[ -]?${UNIT}?$`),
  new RegExp(String.raw`^${AMOUNT}[ -]?${UNIT} ?(?:of |的)?${PAUSE}$`),
];

const UNTIMED_PAUSES: [words: RegExp, seconds: number][] = [
  [/^(?:a )?(?:(?:short|brief|slight) pause|beat)$|^(?:短暂|稍作|略微?)停顿$/, 0.5],
  [/^(?:a )?(?:pauses?|silence)$|^(?:停顿|沉默)(?:片刻|一下)?$/, 1],
  [/^(?:a )?long (?:pause|silence)$|^长(?:时间|久)?的?(?:停顿|沉默)$/, 2],
];

const SPEED = new RegExp(
  String.raw`^(?:speed|语速|速度)[ :=]*[x×]?(${FIGURE}) ?(?:[x×]|倍速?)?$|^(${FIGURE}) ?(?:[x×] speed|倍速)$`,
);

const LONGEST = 40;

const plain = (words: string): string =>
  words.length > LONGEST
    ? ""
    : words
        .normalize("NFKC")
        .toLowerCase()
        .trim()
        .replace(/[.。]$/, "");

function amountOf(words: string): number {
  if (/\d/.test(words)) return Number(words.replace(/,(?=\d{3}$)/, "").replace(",", "."));
  if (/^(?:半|half)/.test(words)) return 0.5;
  if (/^[a-z]/.test(words)) return /^an?$/.test(words) ? 1 : ENGLISH_NUMBERS.indexOf(words);
  const [first = 0, second] = words
    .replace("两", "二")
    .split("十")
    .map((digit) => CHINESE_DIGITS.indexOf(digit));
  return second === undefined ? first : 10 * (first || 1) + second;
}

/** The seconds of silence that a direction asks for, if it is a pause. */
export function pauseIn(direction: string): number | undefined {
  const words = plain(direction);
  const [, amount, unit = "s"] = TIMED_PAUSE.map((pattern) => pattern.exec(words)).find(Boolean) ?? [];
  if (amount === undefined) return UNTIMED_PAUSES.find(([pattern]) => pattern.test(words))?.[1];
  return amountOf(amount) * (/^(?:ms|milli|毫)/.test(unit) ? 0.001 : /^(?:min|分)/.test(unit) ? 60 : 1);
}

export function speedIn(direction: string): number | undefined {
  const [, after, before] = SPEED.exec(plain(direction)) ?? [];
  const figure = after ?? before;
  return figure === undefined ? undefined : amountOf(figure);
}

const isTimingPhrase = (words: string): boolean => (pauseIn(words) ?? speedIn(words)) !== undefined;

/** The parts of a direction such as `sad, speed 0.8`. */
export const phrasesOf = (direction: string): string[] =>
  isTimingPhrase(direction)
    ? [direction]
    : direction
        .split(/[;，；、]|,(?!\d)/)
        .map((phrase) => phrase.trim())
        .filter(Boolean);

export const hasTiming = (direction: string): boolean =>
  direction.length <= 2 * LONGEST && phrasesOf(direction).some(isTimingPhrase);
