import { z } from "zod";

export function countChars(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) count++;
  return count;
}

export const formatCount = (count: number): string => count.toLocaleString("en-US");

/** A pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** What to say of a text that is over `max` characters, if it is. */
export function lengthObjection(text: string, max: number): string | undefined {
  const count = text.length > max ? countChars(text) : 0;
  if (count > max) return `has ${formatCount(count)} characters; shorten it to ${formatCount(max)} or fewer`;
}

/** Whether a voice would find anything to say: punctuation, spaces and invisible marks alone give silence. */
export const isSpeakable = (text: string): boolean => /[^\p{P}\p{Z}\p{C}\p{M}~～]/u.test(text);

/** Half of a surrogate pair becomes U+FFFD in UTF-8, which would make two different strings one. */
export const wholeString = z
  .string()
  .refine((text) => text.isWellFormed(), "holds half of a surrogate pair; send whole characters");

/** Text with something visible in it, of at most `max` characters. */
export function visibleText(max?: number): z.ZodString {
  return wholeString
    .check((context) => {
      const text = context.value;
      const message = /[^\p{Z}\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text)
        ? lengthObjection(text, max ?? Infinity)
        : "is blank; write something in it";
      if (message) context.issues.push({ code: "custom", message, input: text });
    })
    .meta({ minLength: 1, ...(max && { maxLength: max }) });
}

/** A name that is safe to print on one line. */
export const label = (max: number): z.ZodString =>
  visibleText(max).refine((text) => !/\p{Cc}/u.test(text), "holds a control character; remove it");

export const HttpUrl = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" });

/** Text as one line that cannot move the cursor, change colours or reorder what follows it. */
export const printable = (text: string): string =>
  text.replace(/[\t\n\r\u2028\u2029]+/g, " ").replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
