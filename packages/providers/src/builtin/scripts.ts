/** eSpeak NG does not fail on a script that a voice lacks; it says "Chinese letter" once for each character. */
const SCRIPTS = [
  { name: "Japanese", letters: /[\p{Script=Hiragana}\p{Script=Katakana}]/u, voices: /^ja\b/ },
  { name: "Chinese", letters: /\p{Script=Han}/u, voices: /^(cmn|yue|hak)\b/ },
  { name: "Thai", letters: /\p{Script=Thai}/u, voices: /^th\b/ },
  { name: "Arabic script", letters: /\p{Script=Arabic}/u, voices: /^(ar|fa|ur|sd|ug)\b/ },
];

export function scriptObjection(voice: string, text: string): string | undefined {
  const unread = SCRIPTS.find(({ letters, voices }) => !voices.test(voice) && letters.test(text));
  if (unread) return `has ${unread.name} in it, which this voice cannot read`;
}
