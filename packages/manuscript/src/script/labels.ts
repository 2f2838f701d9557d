/**
 * Finds the speaker's label at the start of a line:
 *
 *     label    = { dressing } name { dressing } ending
 *     name     = "[" words "]" | "【" words "】" | words
 *     dressing = list mark | time stamp | direction in any bracket
 *     ending   = colon | end of line | dash, or nothing, after a name that stands out
 */
import { type Cast, LONGEST_NAME, type Role } from "./cast.ts";
import { isManner } from "./directions.ts";

export interface Label {
  name: string;
  /** Absent if the name is not mapped. It may then be no name at all, which the rest of the script decides. */
  role?: Role;
  isBracketed: boolean;
  hasColon: boolean;
  hasTime: boolean;
  directions: string[];
  /** Time stamps and list numbers. */
  marks: string[];
  rest: string;
}

const CLOCK = String.raw`\d{1,3}[:：]\d\d(?:[:：]\d\d)?(?:[.,]\d{1,3})?`;
const TIME = String.raw`${CLOCK}(?: ?(?:-->|[-–—~]) ?${CLOCK})?`;
export const ONLY_TIME = new RegExp(`^${TIME}$`);
export const BRACKETED = /【[^【】]*】|[[［][^[\]［］【】]*[\]］]|[(（][^()（）]*[)）]/;

const starting = (source: string): RegExp => new RegExp(`^(?:${source})`, "u");
const BRACKETS = starting(BRACKETED.source);
const STAMP = starting(TIME);
const LIST_MARK = starting(String.raw`\d{1,3}[、.．)）]|[①-⑳]|[\p{So}\p{Mn}\u200d•·●*+|–—-]{1,12}`);
const COLON = /^[:：]/;
const DASH = /^[-–—|]{1,2}/;
const NAME_END = new RegExp(String.raw`[:：(（[［【]| [-–—|]|——| ?(?<![\d:：])${CLOCK}`);
const MOST_DRESSINGS = 4;

class LabelReader {
  readonly directions: string[] = [];
  readonly marks: string[] = [];
  hasTime = false;

  constructor(public rest: string) {}

  read(pattern: RegExp): string | undefined {
    const [found] = pattern.exec(this.rest) ?? [];
    if (found !== undefined) this.skip(found.length);
    return found;
  }

  skip(length: number): void {
    this.rest = this.rest.slice(length).trimStart();
  }

  /** Reads a time stamp, or whatever a bracket holds. */
  readDressing(): boolean {
    const words = this.read(STAMP) ?? this.read(BRACKETS)?.slice(1, -1).trim();
    if (words === undefined) return false;
    const isTime = ONLY_TIME.test(words);
    this.hasTime ||= isTime;
    (isTime ? this.marks : this.directions).push(words);
    return true;
  }

  readDressings(): void {
    for (let count = 0; count < MOST_DRESSINGS; count++) {
      const { rest } = this;
      if (this.readDressing()) continue;
      // As in `Ana - 00:12`.
      if (this.read(DASH) && STAMP.test(this.rest)) continue;
      this.rest = rest;
      return;
    }
  }

  label(name: string, role: Role | undefined, form: Pick<Label, "isBracketed" | "hasColon">): Label {
    const { directions, marks, hasTime, rest } = this;
    return { name, role, ...form, hasTime, directions, marks, rest };
  }
}

/** `boldStart` is what the line had in bold at its start. */
export function readLabel(line: string, cast: Cast, boldStart?: string): Label | undefined {
  const reader = new LabelReader(line);
  let stranger: Label | undefined;
  for (let count = 0; count <= MOST_DRESSINGS; count++) {
    // A role may itself look dressed, as `店主（小声）` or `1. Reader` does.
    const [whole = "", spelled] = /^([^:：]+)[:：]/.exec(reader.rest.slice(0, LONGEST_NAME)) ?? [];
    const exact = spelled === undefined ? undefined : cast(spelled);
    if (exact) {
      reader.skip(whole.length);
      return reader.label(exact.name, exact, { isBracketed: false, hasColon: true });
    }
    const tag = readTag(reader, cast);
    if (tag?.role && !tag.role.isSkipped) return tag;
    // A tag with no voice is a direction if a speaker follows it.
    stranger ??= tag && !ONLY_TIME.test(tag.name) ? tag : undefined;
    if (reader.readDressing()) continue;
    const mark = reader.read(LIST_MARK);
    if (mark === undefined) break;
    reader.marks.push(mark);
  }
  const bare = readBareName(reader, cast, boldStart);
  return bare?.role ? bare : (stranger ?? bare);
}

/** Reads `[name]` or `【name】`, and leaves `from` where it was. */
function readTag(from: LabelReader, cast: Cast): Label | undefined {
  const reader = new LabelReader(from.rest);
  const inside = /^[(（]/.test(from.rest) ? undefined : reader.read(BRACKETS)?.slice(1, -1).trim();
  if (inside === undefined) return undefined;
  reader.directions.push(...from.directions);
  reader.marks.push(...from.marks);
  reader.hasTime = from.hasTime;

  // The name may be dressed inside its bracket too, as in `[Ana, softly]` or `【旁白（低声）】`.
  const cut = inside.search(new RegExp(`[,，]|${NAME_END.source}`));
  const role = cast(inside) ?? (cut > 0 ? cast(inside.slice(0, cut)) : undefined);
  if (role && !cast(inside)) reader.directions.push(inside.slice(cut).replace(/^[\s,，:：(（|–—-]+|[)）]$/g, ""));

  // Without a colon, what follows the bracket is left to the speech.
  const dressed = new LabelReader(reader.rest);
  dressed.readDressings();
  const hasColon = dressed.read(COLON) !== undefined;
  if (hasColon || (dressed.hasTime && dressed.rest === "")) {
    reader.directions.push(...dressed.directions);
    reader.marks.push(...dressed.marks);
    reader.rest = dressed.rest;
  }
  return reader.label(role?.name ?? inside, role, { isBracketed: true, hasColon });
}

function readBareName(reader: LabelReader, cast: Cast, boldStart?: string): Label | undefined {
  const end = reader.rest.search(NAME_END);
  const words = (end < 0 ? reader.rest : reader.rest.slice(0, end)).trim();
  // A name that stands out needs nothing after it.
  const openings = reader.hasTime
    ? words.split(" ", 4).map((_, at, all) => all.slice(0, all.length - at).join(" "))
    : [];
  const standsOut = [...openings, boldStart?.trim() ?? ""].find((each) => each && words.startsWith(each) && cast(each));
  const [beforeComma = "", manner = ""] = words.split(/[,，] ?/, 2);
  const hasManner = words.endsWith(manner) && (isManner(manner) || /^\p{Ll}+(?:ing|ly)$/u.test(manner));
  const name = cast(words) ? words : hasManner && cast(beforeComma) ? beforeComma : (standsOut ?? words);
  if (name === "" || name.length > LONGEST_NAME) return undefined;

  const role = cast(name);
  reader.skip(name === beforeComma && hasManner ? words.length : name.length);
  if (name !== words && name === beforeComma && hasManner) reader.directions.push(manner);
  const afterName = reader.rest;
  reader.readDressings();
  const hasColon = reader.read(COLON) !== undefined;
  if (!hasColon && reader.rest !== "") {
    const isSetOff = reader.hasTime || boldStart?.trim() === name;
    const hasDash = reader.read(DASH) !== undefined;
    // `**Ben** is late` is a sentence about Ben.
    if (
      !isSetOff ||
      (!hasDash && reader.rest === afterName && /^[\p{Ll}\p{P}]/u.test(afterName) && !/^["“「'‘]/.test(afterName))
    )
      return undefined;
  }
  return reader.label(role?.name ?? name, role, { isBracketed: false, hasColon });
}

const SENTENCE_WORDS =
  /\b(?:i|you|he|she|it|we|they|this|that|here|there|what|my|your|is|are|was|were|be|have|has|do|does|said|says|let|to|so|but|like)\b/;

const LEADING_WORDS =
  /^(?:(?:first|second|third|last|next) (?:and|of|up|off|things?)|then|and|but|also|finally|now|after|before|for|in|on|at|above|most|more|even|one (?:more|last|thing))\b/;

/** Whether the words before a colon begin a sentence, as `First and most important` does. */
export const leadsIn = ({ name }: Label): boolean => / \p{Ll}/u.test(name) && LEADING_WORDS.test(name.toLowerCase());

/** Whether the words before a colon could be somebody, and are not the start of a sentence. */
export function isLikeAName(words: string): boolean {
  const bare = words.replace(/\b\p{Lu}\p{Ll}{0,3}\./gu, "");
  if (!/\p{L}/u.test(words) || /[.!?,;…"“”。！？，；、「]/.test(bare)) return false;
  if (/\p{sc=Han}/u.test(words))
    return words.length <= 4 || (words.length <= 20 && !/[我你是了]|[如以]下|[说道问有]$/.test(words));
  const [first = "", ...others] = words.split(" ");
  const isTitleCase =
    others.length > 0 && others.every((word) => !/^\p{Ll}{4}/u.test(word)) && !SENTENCE_WORDS.test(others.join(" "));
  return (
    others.length < 8 &&
    (others.length === 0 || isTitleCase || !SENTENCE_WORDS.test(`${first.toLowerCase()} ${others.join(" ")}`))
  );
}
