import MarkdownIt from "markdown-it";

type Token = ReturnType<MarkdownIt["parse"]>[number];

/** markdown-it drops whatever is nested deeper than this. */
const DEEPEST = 99;

/** In 2*3*4, a*b*c and 138****8000 the stars belong to the text. */
const LITERAL_STARS = /(?<=[\w)])\*(?=[\w(])|(?<=\d)\*{1,12}(?=\d)/y;

/** CommonMark leaves the marks in `**注意：**请`, and in a bold passage that was cut in two to fit a call. */
const UNPAIRED_BOLD = /(?<![\w*])\*{2,3}(?=[^\s*])|(?<=[^\s*])\*{2,3}(?![\w*])|(?<=[:：])\*\*(?!\*)/g;
const UNPAIRED_ITALIC = /\*([^\s*][^*\n]{0,200}[，。：！？”）》」])\*/g;

// Indented prose is not code, and "[Alice]: Hello" is a line to speak, not the definition of a link.
const parser = new MarkdownIt().disable(["code", "reference"]);
parser.inline.ruler.before("emphasis", "literal_stars", (state, silent) => {
  LITERAL_STARS.lastIndex = state.pos;
  const [stars] = LITERAL_STARS.exec(state.src) ?? [];
  if (!stars) return false;
  if (!silent) state.pending += stars;
  state.pos += stars.length;
  return true;
});

function inlineWords(token: Token): string {
  if (token.children) return token.children.map(inlineWords).join("");
  if (token.type.endsWith("break")) return "\n";
  if (token.type === "text") return token.content.replace(UNPAIRED_BOLD, "").replace(UNPAIRED_ITALIC, "$1");
  return token.content;
}

/** A row is read from its line, because the parser drops the cells that have no heading. */
function rowWords(line: string): string {
  const cells = line.split(/(?<!\\)\|/).filter((cell) => cell.trim());
  return cells.map((cell) => parser.parseInline(cell.trim(), {}).map(inlineWords).join("")).join(", ");
}

/** The words that a reader of the rendered page sees. Blocks are parted by a blank line, where eSpeak NG pauses. */
export function withoutMarkdown(text: string): string {
  const tokens = parser.parse(text, {});
  if (tokens.some((token) => token.level >= DEEPEST)) return text;

  const lines = text.split(/\r\n?|\n/);
  const blocks: string[] = [];
  let inTable = false;
  for (const token of tokens) {
    if (token.tag === "table") inTable = token.nesting > 0;
    else if (token.type === "tr_open" && token.map) blocks.push(rowWords(lines[token.map[0]] ?? ""));
    else if (token.type === "list_item_open" && token.info) blocks.push(`${token.info}.`);
    else if (token.type === "fence") blocks.push(token.content || token.info);
    else if (token.type === "inline" && !inTable) blocks.push(inlineWords(token).replace(/^\[[ xX]\] /, ""));
  }
  const words = blocks.join("\n\n");
  return words.trim() ? words : text;
}
