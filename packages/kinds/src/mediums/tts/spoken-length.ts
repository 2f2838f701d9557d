/** How long a usual voice takes over a text. Voices differ on numbers, abbreviations and marks, so it has bounds. */

export interface SpokenLength {
  least: number;
  usual: number;
  most: number;
  /** Most of it is Chinese, Japanese or Korean, in which one voice may have another pace. */
  isSyllabic: boolean;
  /** It has a tag, such as `<break time="5s"/>`, that may ask for a silence. */
  mayPause: boolean;
}

type Seconds = [least: number, usual: number, most: number];

const each =
  (least: number, usual: number, most: number) =>
  ({ length }: string): Seconds => [least * length, usual * length, most * length];

/** The first pattern that matches takes the piece. None has a group of its own, since the groups tell them apart. */
const PIECES: [name: string, pattern: RegExp, secondsOf: (piece: string) => Seconds][] = [
  // A voice may obey these, skip them, or read them out.
  ["tag", /<[^<>\n]{1,200}>|\[[^[\]\n]{1,200}\]|\{[^{}\n]{1,200}\}/u, each(0, 0.04, 0.3)],
  ["link", /(?<=\]\()[^)\n]{1,2000}|&#?\w{2,10};/u, each(0, 0, 0.3)],
  ["address", /(?:https?:\/\/|www\.)[^\s，。；！？、）]+/u, each(0, 0.12, 0.4)],
  // A blank in a form may be skipped, or each of its marks named.
  ["mark", /_{3,}/u, each(0, 0.05, 0.9)],
  ["syllables", /\p{sc=Han}+/u, each(0.24, 0.24, 0.24)],
  ["syllables", /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]+/u, each(0.1, 0.15, 0.24)],
  ["number", /\p{N}+/u, secondsOfNumber],
  ["word", /\p{sc=Latin}+(?:['’]\p{sc=Latin}+)?/u, secondsOfWord],
  ["letters", /(?:(?![\p{sc=Han}\p{sc=Latin}])[\p{L}\p{M}])+/u, each(0.04, 0.08, 0.2)],
  ["emoji", /\p{Extended_Pictographic}/u, () => [0, 0.2, 1.5]],
  ["symbol", /[$€£¥%‰&@°℃+=/]|\.(?=\w)/u, () => [0, 0.3, 0.8]],
  ["mark", /[\p{S}#\\*_§]/u, () => [0, 0.05, 0.6]],
  ["stop", /[,.;:!?，。、；：！？…—]+/u, () => [0, 0.1, 0.2]],
];

const ANY_PIECE = new RegExp(PIECES.map(([, { source }]) => `(${source})`).join("|"), "gu");

/** 1000000 is two words, and 1234567 is eleven. */
function secondsOfNumber(digits: string): Seconds {
  const said = digits.replaceAll("0", "").length;
  // A number that begins with a zero, and is no group of thousands, is read digit by digit.
  const usual = /^0.../.test(digits) ? 0.35 * digits.length : said > 0 ? 0.2 + 0.27 * said : 0.15;
  return [0.2 * said, usual, 0.2 + 0.5 * digits.length];
}

function secondsOfWord(word: string): Seconds {
  const [asWord, spelled] = [0.06 + 0.055 * word.length, 0.1 + 0.2 * word.length];
  // A sound that is drawn out, as in "Nooooooo", may be said once.
  if (/(.)\1{3}/u.test(word)) return [0.1, asWord, spelled];
  if (/^[^aeiouyAEIOUY]+$/u.test(word) && /^[a-z]+$/i.test(word)) return [asWord, spelled, spelled];
  if (/.\p{Lu}/u.test(word)) return [asWord, /^\p{Lu}{2,3}$/u.test(word) ? (asWord + spelled) / 2 : asWord, spelled];
  return [asWord, asWord, asWord];
}

export function spokenLengthOf(text: string): SpokenLength {
  const length = { least: 0, usual: 0, most: 0, mayPause: false };
  let syllabic = 0;
  for (const match of text.matchAll(ANY_PIECE)) {
    const [name, , secondsOf] = PIECES.find((_, at) => match[at + 1]) as (typeof PIECES)[number];
    const [least, usual, most] = secondsOf(match[0]);
    length.least += least;
    length.usual += usual;
    length.most += most;
    if (name === "syllables") syllabic += least;
    if (name === "tag") length.mayPause = true;
  }
  return { ...length, isSyllabic: syllabic > length.least / 2 };
}
