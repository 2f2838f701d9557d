/** What WenQuanYi Micro Hei, which every install has, can draw. Anything else would come out as a box. */
const DRAWN = [
  String.raw`\s\p{Default_Ignorable_Code_Point}`,
  "!-~¡-ſƠơƯưǎǐǒǔǖǘǚǜȘșʼˇẀ-ẅẠ-ỹ", // Latin, with pinyin and Vietnamese
  "Ά-ώЀ-҂Ҋ-ԓ", // Greek and Cyrillic
  "‐–-„†-•‥-‧‰′″‹-‼₠-₨₫-₵℃℉№™Ⅰ-Ⅻⅰ-ⅹ←-⇿√∞≈≠≤≥①-⒵─-╋■□▲△▶▷▼▽◀◁◆◇○◎●★☆♀♂♠-♪♬♭♯✓-✖", // Punctuation and signs
  "、-〃々-〗〜ぁ-ゔァ-ヶ・-ヾㄅ-ㄩ㈠-㈩㎎㎏㎜-㎞㎡一-鿃가-힣︰︱︳-﹄！-～｡-ﾟ￠-￦", // Chinese, Japanese and Korean
];
/** Noto Color Emoji has the rest, but Debian 12's lacks those since Unicode 15.1. */
const NEWEST_EMOJI = String.raw`\u{1f6d8}\u{1fa89}-\u{1fa8f}\u{1fabe}\u{1fac6}-\u{1facd}\u{1fadc}\u{1fadf}\u{1fae9}-\u{1faef}`;
const UNDRAWN = new RegExp(String.raw`[^${DRAWN.join("")}\p{Emoji}\u20e3]|[${NEWEST_EMOJI}]`, "gu");

/** The characters that cannot be typeset, each once. */
export const undrawnCharacters = (title: string): string[] => [...new Set(title.normalize("NFC").match(UNDRAWN))];
