import { expect, it } from "vitest";
import { withoutMarkdown } from "../src/markdown/speech.ts";

it.for([
  ["**Pack** a coat", "Pack a coat"],
  ["_one_ ***two*** `three` ~~four~~", "one two three four"],
  ["See [the map](https://example.com/a) and ![a cat](cat.png)", "See the map and a cat"],
  ["# Title\n- one\n- [x] two\n\n---\n> three", "Title\n\none\n\ntwo\n\nthree"],
  ["1984. A good year.", "1984.\n\nA good year."],
  ["```js\nlet a\n```", "let a\n"],
  ["| a | b |\n|---|---|\n| **c** | d | e |", "a, b\n\nc, d, e"],
  ["    an **indented** line", "an indented line"],
  ["**注意：**请带**“伞”**吧", "注意：请带“伞”吧"],
  ["*注意：*请带伞", "注意：请带伞"],
  ["**Note:**bring it", "Note:bring it"],
  ["**A passage cut in two", "A passage cut in two"],
])("reads %j as %j", ([text, words]) => {
  expect(withoutMarkdown(text)).toBe(words);
});

it.for(["2*3*4", "2**3 and 4**5", "2 * 3", "C# and F#", "a_b_c", "[Alice]: Hello", "<b>", `${">".repeat(200)} deep`])(
  "leaves %j as it is",
  (text) => {
    expect(withoutMarkdown(text)).toBe(text);
  },
);
