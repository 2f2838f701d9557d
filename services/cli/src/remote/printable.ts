/** Text as one line that cannot move the cursor, change colours or reorder what follows it. */
export const printable = (text: string): string =>
  text.replace(/[\t\n\r\u2028\u2029]+/g, " ").replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
