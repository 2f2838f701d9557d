/** What WenQuanYi Micro Hei, the one font that every install has, can draw. Anything else would come out as a box. */
const DRAWN = [
  String.raw`\s\p{Default_Ignorable_Code_Point}`,
  "!-~¡-ſƠơƯưǎǐǒǔǖǘǚǜȘșʼˇẀ-ẅẠ-ỹ", // Latin, with pinyin and Vietnamese
  "Ά-ώЀ-҂Ҋ-ԓ", // Greek and Cyrillic
  "‐–-„†-•‥-‧‰′″‹-‼₠-₨₫-₵℃№™Ⅰ-Ⅻⅰ-ⅹ←-⇿√∞≈≠≤≥①-⒵─-╋■□▲△▶▷▼▽◀◁◆◇○◎●★☆♀♂♠-♪♬♭♯✓-✖", // Punctuation and signs
  "、-〃々-〗ぁ-ゔァ-ヶ・-ヾㄅ-ㄩ㈠-㈩一-鿃가-힣︰︱︳-﹄！-～｡-ﾟ￠-￦", // Chinese, Japanese and Korean
];
const UNDRAWN = new RegExp(`[^${DRAWN.join("")}]`, "gu");

/** The characters of a title that cannot be typeset, each once. */
export const undrawnCharacters = (title: string): string[] => [...new Set(title.normalize("NFC").match(UNDRAWN))];
