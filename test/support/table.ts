/** In Markdown, with every column but the first aligned right. */
export function markdownTable(head: string[], body: string[][]) {
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((cells) => cells[column].length)));
  const rule = widths.map((width, column) => (column ? ":" : "").padStart(width, "-"));
  const pad = (text: string, column: number) => (column ? text.padStart(widths[column]) : text.padEnd(widths[0]));
  return [head, rule, ...body].map((cells) => `| ${cells.map(pad).join(" | ")} |`).join("\n");
}
