/** eSpeak NG does not fail on a script that a voice lacks. It spells it out, or says "Chinese letter" for each character. */
const UNREAD: [voices: RegExp, letters: RegExp][] = [
  [/^en\b/, /[^\P{L}\p{Script=Latin}\p{Script=Common}πμΩ]/u],
  [/^(cmn|yue|hak)\b/, /[^\P{L}\p{Script=Latin}\p{Script=Common}πμΩ々\u3400-\u9fff]/u],
  [/^/, /\p{Script=Han}/u],
];

export function scriptObjection(voice: string, text: string): string | undefined {
  const [letter] = UNREAD.find(([voices]) => voices.test(voice))?.[1].exec(text) ?? [];
  if (letter)
    return `has ${/\p{Script=Han}/u.test(letter) ? "Chinese" : "writing"} that this voice cannot read, such as "${letter}"`;
  if (!/[\p{L}\p{N}]/u.test(text)) return "has only symbols, which this voice cannot read";
}
