/** Reads the number at the start of a line, whatever words and numerals a book has chosen for it. */
import Nzh from "nzh/cn";

export interface Numbered {
  /** Such as `chapter` or 回. Empty if the number stands first. */
  word: string;
  number: number;
  /** Equal for lines that are numbered in the same way. */
  shape: string;
  title: string;
  /** A space or a mark parts the title from the number, or there is no title. */
  isSetOff: boolean;
}

const LONGEST_HEADING = 120;

const UNITS =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ORDINALS = {
  first: "one",
  second: "two",
  third: "three",
  fifth: "five",
  eighth: "eight",
  ninth: "nine",
  twelfth: "twelve",
};
const ROMAN = Object.entries({ C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 });

const HAN_NUMERAL = "[零〇○一二两兩三四五六七八九十廿卅百千]+";
const WORD = `(?:${[...UNITS.toReversed(), ...Object.keys(ORDINALS)].join("|")})(?:th)?`;
const IN_WORDS = `(?:${TENS.map((tens) => tens.slice(0, -1)).join("|")})(?:ieth|y(?:[- ]${WORD})?)|${WORD}`;

const IN_CHINESE = new RegExp(`^第\\s*(?<numeral>\\d+|${HAN_NUMERAL})\\s*(?<word>部分|\\p{sc=Han})(?<rest>.*)$`, "u");
const AFTER_CHINESE = new RegExp(
  `^(?<word>\\p{sc=Han}{0,3}?)之?(?<numeral>${HAN_NUMERAL}|\\s*\\d+)(?<rest>(?:[\\s、.:)·—-].*)?)$`,
  "u",
);
const IN_LATIN = new RegExp(
  `^(?:(?<word>[a-z]{3,12})\\.? (?:the )?)??(?<numeral>\\d+|[ivxlc]+|${IN_WORDS})(?<rest>(?:[^\\p{L}\\p{N}'’,].*)?)$`,
  "iu",
);
const ORDINAL_FIRST = new RegExp(`^(?:the )?(?<numeral>${IN_WORDS}) (?<word>chapter|part|book)\\b(?<rest>.*)$`, "i");

const SAME_WORDS = new Map(Object.entries({ 節: "节", 話: "话", chap: "chapter", vol: "volume", 部分: "部" }));
const CHAPTER_WORDS = ["chapter", "章", "回"];
const PART_WORDS = ["part", "book", "volume", "卷", "部", "篇", "集"];

/** These name a division of a book even where there is only one. */
const KNOWN_WORDS = [...CHAPTER_WORDS, ...PART_WORDS, "节"];

const NAMED_CHAPTER =
  /^(?:(?:序[章言幕]?|自序|楔子|引[子言]|前言|尾[声聲]|[后後][记記]|[终終]章|番外[\d一二三四五六七八九十]*)(?:$|[\s:][^。]*$)|(?:prologue|epilogue|preface|foreword|introduction|afterword|conclusion)(?:\.?$|\s*[.:—–-]\s*[^.]+\.?$))/i;

export function writeNumber(number: number, system: "han" | "roman"): string {
  if (system === "han") return Nzh.encodeS(number);
  let left = Math.min(number, 999);
  return ROMAN.map(([letters, value]) => {
    const times = Math.floor(left / value);
    left -= times * value;
    return letters.repeat(Math.max(times, 0));
  }).join("");
}

const ROMAN_NUMBERS = new Map(Array.from({ length: 399 }, (_, at) => [writeNumber(at + 1, "roman"), at + 1]));

function valueOf(numeral: string): [system: string, number: number | undefined] {
  if (/\d/.test(numeral)) return ["arabic", Number(numeral)];
  if (/^[ivxlc]+$/i.test(numeral)) return ["roman", ROMAN_NUMBERS.get(numeral.toUpperCase())];
  if (/^[a-z]/i.test(numeral)) {
    const cardinals = numeral
      .toLowerCase()
      .split(/[- ]/)
      .map((word) => (ORDINALS as Record<string, string>)[word] ?? word.replace(/ieth$/, "y").replace(/th$/, ""));
    return [
      "words",
      cardinals.reduce((sum, word) => sum + (UNITS.indexOf(word) + 1 || 10 * (TENS.indexOf(word) + 2)), 0),
    ];
  }
  const plain = numeral
    .replace(/[〇○]/g, "零")
    .replace(/[两兩]/g, "二")
    .replace("廿", "二十")
    .replace("卅", "三十");
  // Old novels write 120 digit by digit.
  const digits = /[十百千]/.test(plain)
    ? Nzh.decodeS(plain)
    : [...plain].map((digit) => "零一二三四五六七八九".indexOf(digit)).join("");
  return ["han", Number(digits)];
}

const undressed = (line: string): string =>
  line
    .normalize("NFKC")
    .replace(/^[\s【[(#*=☆★◆◇、—-]+(?:正文\s*)?|^正文\s*/, "")
    .trimEnd();

export function numberIn(line: string): Numbered | undefined {
  if (line.length > LONGEST_HEADING) return undefined;
  const text = undressed(line);
  const found = IN_CHINESE.exec(text) ?? ORDINAL_FIRST.exec(text) ?? IN_LATIN.exec(text) ?? AFTER_CHINESE.exec(text);
  const { word: written = "", numeral = "", rest = "" } = found?.groups ?? {};
  const [system, number] = valueOf(numeral.trim());
  // 1.2 is a section, or a figure.
  if (!found || number === undefined || /^[.:]\d/.test(rest)) return undefined;
  const word = SAME_WORDS.get(written.toLowerCase()) ?? written.toLowerCase();
  const [mark = ""] = /^[\s.:、·)】\]*=—–-]*/.exec(rest) ?? [];
  const title = rest.slice(mark.length);
  // As in 第一卷 风起 第一章 雨.
  const inner = PART_WORDS.includes(word) ? numberIn(title.replace(/^[^第]*(?=第)/, "")) : undefined;
  if (isChapterNumber(inner)) return inner;
  const shape = KNOWN_WORDS.includes(word) ? word : [word, system, title && `${mark.trim()} title`].join(" ");
  // A sentence may begin with a number, or with a word and a number.
  const goesOn =
    (mark === " " && /^\p{Ll}/u.test(title)) ||
    (mark === " " && !word && system !== "arabic" && system !== "han" && /\p{Ll}/u.test(title));
  return goesOn ? undefined : { word, number, shape, title, isSetOff: mark !== "" || title === "" };
}

export const isChapterNumber = (numbered?: Numbered): boolean => CHAPTER_WORDS.includes(numbered?.word ?? "");
export const isPartNumber = (numbered?: Numbered): boolean => PART_WORDS.includes(numbered?.word ?? "");
export const hasKnownWord = (numbered?: Numbered): boolean => KNOWN_WORDS.includes(numbered?.word ?? "");

export const isNamedChapter = (line: string): boolean =>
  line.length <= LONGEST_HEADING / 2 && NAMED_CHAPTER.test(undressed(line));

/** Whether the line is a heading by its words alone. */
export function isPlainHeading(line: string): boolean {
  const numbered = numberIn(line);
  return (hasKnownWord(numbered) && numbered?.isSetOff === true) || isNamedChapter(line);
}

/** A title is in capitals, or does not end as a sentence does. */
export const isSentence = (text: string): boolean =>
  text.length > LONGEST_HEADING ||
  /[。；]|[，,：;…]$|[！？]["”」]$/.test(text) ||
  (/[.!?]["”’']?$/.test(text) &&
    /(?:^| )(?!with\b|from\b|into\b)\p{Ll}{4}|\b(?:is|was|were|are|had|did)\b/u.test(text));
