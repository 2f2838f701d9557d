import { countChars, isSpeakable, Problem } from "@onetake/contracts";
import { parseScript } from "@onetake/manuscript";
import fc from "fast-check";
import { expect, it } from "vitest";
import { splitText } from "../src/mediums/tts/split-text.ts";

/** `FUZZ_SECONDS=600` runs each property for ten minutes, on a new seed that a failure prints. */
const LONG_MS = 1_000 * Number(process.env.FUZZ_SECONDS ?? 0);
const runs = (numRuns) => (LONG_MS ? { numRuns: Infinity, interruptAfterTimeLimit: LONG_MS } : { numRuns, seed: 11 });
const patience = { timeout: LONG_MS + 60_000 };

const MAPPING = new Map([
  ["Ana", "a"],
  ["Host 2", "b"],
  ["旁白", "c"],
  ["Sfx", null],
  ["laughs", null],
]);

/** Each W becomes a word that occurs nowhere else, and N becomes the name. */
const LABELS = [
  "N: ",
  "N：",
  "[N] ",
  "【N】",
  "**N:** ",
  "**N**: ",
  "- N (W): ",
  "N（W）：",
  "[00:12] N: ",
  "1. **N** *(W)*: ",
  "> N: ",
  "### N: ",
  "[N]\n",
  "N:\n",
  "[N, W] ",
];
const WORDS = [
  "W",
  "W W.",
  "W, W!",
  "**W** W",
  "W *W* W.",
  "[W](https://example.com/W) W",
  "W (W) W",
  "W [W] W",
  "W. [laughs] W",
  "`W` W",
  "W。",
  "W\nW",
  "W\n- W",
];
const BETWEEN = ["## W W", "(W W)", "[W W]", "[laughs]", "---", "", "*W W*", "<!-- W -->", "[00:45]"];
const SCRAPS = [
  "W",
  "W",
  "W",
  " ",
  " ",
  "\n",
  "\n",
  "\n\n",
  ":",
  "：",
  ".",
  "。",
  ",",
  "-",
  "|",
  "#",
  "# ",
  ">",
  "*",
  "**",
  "_",
  "~~",
  "`",
  "```",
  "\\",
  "!",
  "[",
  "]",
  "(",
  ")",
  "【",
  "】",
  "（",
  "）",
  "<",
  "<b>",
  "<!--",
  "-->",
  "](/",
  '"',
  "1. ",
  "00:12",
  "INT. ",
  "\u0301",
  "\u200b",
  "😀",
  ...MAPPING.keys(),
  "Ana: ",
  "[Ana] ",
  "\n【旁白】",
];

const wordsIn = (text) => text.match(/w\d+x/g) ?? [];
function numbering() {
  let count = 0;
  return (template) => template.replaceAll("W", () => `w${count++}x`);
}

/** Where each word went: to a role, or into the list of what is not spoken. */
function placesIn({ turns, unspoken }) {
  const spoken = turns
    .filter(({ role }) => MAPPING.get(role) !== null)
    .flatMap(({ role, text }) => wordsIn(text).map((word) => [word, role]));
  return [...spoken, ...unspoken.flatMap(({ text }) => wordsIn(text).map((word) => [word, null]))];
}

it("speaks each word of a well-formed script once, by its own role, or lists it", patience, () => {
  const turn = fc.record({
    name: fc.constantFrom("Ana", "Host 2", "旁白", "Cara", "Host 3"),
    label: fc.constantFrom(...LABELS),
    words: fc.constantFrom(...WORDS),
    after: fc.array(fc.constantFrom(...BETWEEN), { maxLength: 2 }),
  });
  const property = fc.property(fc.array(turn, { maxLength: 6 }), (turns) => {
    const fill = numbering();
    const parts = [{ name: "Ana", label: "N: ", words: "W", after: [] }, ...turns].map(
      ({ name, label, words, after }) => ({
        name,
        label: fill(label).replace("N", name),
        words: fill(words),
        after: after.map(fill),
      }),
    );
    const script = parts.flatMap(({ label, words, after }) => [label + words, ...after]).join("\n");
    const read = parseScript(script, MAPPING);
    // A heading that names nobody of the cast is a heading.
    const isForgotten = ({ name, label }) => !MAPPING.has(name) && !label.startsWith("#");
    if (parts.some(isForgotten)) return void expect(read.mistakes, script).not.toEqual([]);
    if (parts.some(({ name }) => !MAPPING.has(name))) return;

    expect(read.mistakes, script).toEqual([]);
    const places = placesIn(read);
    expect(places.map(([word]) => word).sort(), script).toEqual(wordsIn(script).sort());
    const roles = new Map(places);
    for (const { name, label, words, after } of parts) {
      const [first, last] = [wordsIn(words)[0], wordsIn(words).at(-1)];
      expect([roles.get(first), roles.get(last)], script).toEqual([name, name]);
      for (const word of wordsIn(words)) expect([name, null], script).toContain(roles.get(word));
      for (const word of wordsIn(label + after.join())) expect(roles.get(word), script).toBeNull();
    }
  });
  fc.assert(property, runs(1_000));
});

it("loses no word of any text, and says none twice, unless it refuses", patience, () => {
  const property = fc.property(fc.array(fc.constantFrom(...SCRAPS), { maxLength: 30, size: "max" }), (scraps) => {
    const script = numbering()(`Ana: W ${scraps.join("")}`);
    const read = parseScript(script, MAPPING);
    if (read.mistakes.length === 0)
      expect(
        placesIn(read)
          .map(([word]) => word)
          .sort(),
        script,
      ).toEqual(wordsIn(script).sort());
  });
  fc.assert(property, runs(4_000));
});

it("splits any text into pieces that rejoin and fit, or refuses it", patience, () => {
  const scrap = fc.oneof(
    fc.constantFrom(...SCRAPS, "好", "Mr. ", "3.14", "👨‍👩‍👧"),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const texts = fc.array(scrap, { maxLength: 120, size: "max" }).map((scraps) => scraps.join(""));
  const property = fc.property(
    texts,
    fc.integer({ min: 4, max: 80 }),
    fc.array(texts, { maxLength: 2 }),
    (text, limit, keep) => {
      let pieces;
      try {
        pieces = splitText(text, limit, keep);
      } catch (error) {
        return void expect(error).toBeInstanceOf(Problem);
      }
      expect(pieces.join("")).toBe(text);
      if (pieces.length > 1)
        expect(pieces.filter((piece) => countChars(piece) > limit || !isSpeakable(piece))).toEqual([]);
    },
  );
  fc.assert(property, runs(300));
});
