import { formatCount, LIMITS, type ScriptReason, type Unspoken } from "@onetake/contracts";
import type { Role } from "./cast.ts";
import { type Mistake, scriptProblem } from "./mistakes.ts";

export interface ScriptTurn {
  line: number;
  role: string;
  /** May be empty. */
  text: string;
  /** Each with the place in `text`, in UTF-16 units, where it stood. */
  directions: { at: number; text: string; line: number }[];
  /** It is in the same paragraph as the turn before it. */
  runsOn?: boolean;
}

/** It stands before the words from `at` on, in the turn with the number `turn`. */
export interface Heading {
  title: string;
  turn: number;
  at: number;
}

export interface Script {
  turns: ScriptTurn[];
  unspoken: Unspoken[];
  headings: Heading[];
  /** The names that speak, and that no role is mapped to. */
  strangers: string[];
  mistakes: Mistake[];
}

const LINES_NAMED = 5;
const HAS_WORDS = /[\p{L}\p{N}]/u;

/** Where every word of a script ends up: in a turn, in the list of what is not spoken, or under a mistake. */
export class Transcript {
  private readonly turns: ScriptTurn[] = [];
  private readonly unspoken: Unspoken[] = [];
  private readonly headings: Heading[] = [];
  readonly strangers = new Set<string>();
  private readonly mistakes = new Map<string, Mistake & { lines: number[] }>();
  /** Those that came before the first turn, which gets them. */
  private readonly early: ScriptTurn["directions"] = [];
  /** Null after a mistake, whose words are nobody's until it is mended. */
  private speaker?: { turn: ScriptTurn; isSkipped: boolean; lastLine?: number; lastWords?: string } | null;

  get hasSpeaker(): boolean {
    return this.speaker !== undefined;
  }

  /** Whether the last words ended in a colon, and so promise more. */
  get introducesWords(): boolean {
    return /[:：]$/.test(this.speaker?.lastWords?.slice(-1) ?? "");
  }

  /** Whether a speaker has been named, and has said nothing yet. */
  get awaitsWords(): boolean {
    return Boolean(this.speaker && this.speaker.lastLine === undefined);
  }

  open(line: number, { name, isSkipped }: Role): void {
    if (this.turns.length === LIMITS.turns) {
      const message = `line ${line} goes past ${formatCount(LIMITS.turns)} turns; split the script into shorter ones`;
      throw scriptProblem("too_long", message, line);
    }
    const turn = { line, role: name, text: "", directions: this.early.splice(0) };
    this.turns.push(turn);
    this.speaker = { turn, isSkipped };
  }

  say(line: number, text: string): void {
    const { speaker } = this;
    const words = text.trim();
    if (words === "" || speaker === null) return;
    if (!speaker) {
      if (!HAS_WORDS.test(words)) return;
      return this.refuse(
        line,
        "no_speaker",
        "has words before the first turn; begin the line with its speaker, as in [role] or role:, or remove it",
      );
    }
    const { turn, lastLine, lastWords = "" } = speaker;
    // Where a direction has been taken out, the words close up as their script would have them.
    const isTight = /^[\p{P}\p{sc=Han}]/u.test(text) || /[\p{sc=Han}，。！？]$/u.test(lastWords.slice(-1));
    turn.text += (lastLine === undefined ? "" : lastLine !== line ? "\n" : isTight ? "" : " ") + words;
    speaker.lastLine = line;
    speaker.lastWords = words;
    if (speaker.isSkipped) this.leaveOut(line, words, "skipped");
  }

  direct(line: number, text: string): void {
    if (!HAS_WORDS.test(text)) return;
    const turn = this.speaker?.turn;
    (turn?.directions ?? this.early).push({ at: turn?.text.length ?? 0, text, line });
    this.leaveOut(line, text, "direction");
  }

  head(line: number, title: string): void {
    if (HAS_WORDS.test(title))
      this.headings.push({ title, turn: this.turns.length, at: this.turns.at(-1)?.text.length ?? 0 });
    this.leaveOut(line, title, "heading");
  }

  leaveOut(line: number, text: string, reason: Unspoken["reason"]): void {
    if (HAS_WORDS.test(text)) this.unspoken.push({ line, text, reason });
  }

  refuse(line: number, reason: ScriptReason, message: string, subject?: string): void {
    const lines = this.mistakes.get(message)?.lines ?? [];
    if (lines.at(-1) !== line) lines.push(line);
    this.mistakes.set(message, { reason, message, subject: subject && shortened(subject), lines });
    this.speaker = null;
  }

  finish(): Script {
    const mistakes = [...this.mistakes.values()].map(({ lines: [line, ...others], ...mistake }) => {
      const more = others.length > LINES_NAMED ? ` and ${others.length - LINES_NAMED} more` : "";
      const also = others.length > 0 ? ` (and ${others.slice(0, LINES_NAMED).join(", ")}${more})` : "";
      return { ...mistake, line, message: `line ${line}${also} ${mistake.message}` };
    });
    return {
      turns: this.turns,
      unspoken: this.unspoken,
      headings: this.headings,
      strangers: [...this.strangers],
      mistakes,
    };
  }
}

const QUOTED_CHARS = 40;

const shortened = (words: string): string =>
  Array.from(words.trim().slice(0, 2 * QUOTED_CHARS))
    .slice(0, QUOTED_CHARS)
    .join("")
    .toWellFormed();

export const quoted = (words: string): string => JSON.stringify(shortened(words));
