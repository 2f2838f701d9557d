const PINYIN_VOICE = /^cmn-latn-pinyin(\+[\w-]+)?$/;
const LATIN_RUN = /\p{Script=Latin}[ -~’\p{Script=Latin}]*/gu;

/** The é of café is left out, since English has it too. */
const TONE_MARK = /[āáǎàēěèīíǐìōóǒòūúǔùǖǘǚǜ]/;

/** A lone letter, as in A股, is read well as it is, and a word with tone marks is meant as pinyin. */
const isEnglish = (run: string): boolean => /[A-Za-z]/.test(run.slice(1)) && !TONE_MARK.test(run);

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/**
 * The Mandarin voice takes every Latin word that it can for pinyin: "change" becomes "chan ge". This gives SSML that
 * hands such words to an English voice of the same variant, or nothing when the text has none.
 */
export function withEnglishVoice(text: string, voice: string): string | undefined {
  const found = PINYIN_VOICE.exec(voice);
  if (!found) return;
  // Each stretch names its voice, because eSpeak NG 1.51 goes back to plain `cmn` when a nested voice ends.
  const saidBy = (name: string, stretch: string): string =>
    stretch && `<voice name="${name}">${escaped(stretch)}</voice>`;

  let ssml = "";
  let end = 0;
  for (const { 0: run, index } of text.matchAll(LATIN_RUN)) {
    if (!isEnglish(run)) continue;
    ssml += saidBy(voice, text.slice(end, index)) + saidBy(`en-us${found[1] ?? ""}`, run);
    end = index + run.length;
  }
  return ssml ? ssml + saidBy(voice, text.slice(end)) : undefined;
}
