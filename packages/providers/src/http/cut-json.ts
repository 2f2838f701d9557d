const [QUOTE, BACKSLASH, COMMA] = Buffer.from('"\\,');
const CLOSERS = new Map([
  [0x5b, "]"],
  [0x7b, "}"],
]);
const MAX_DEPTH = 16;

/** Ends JSON that was cut off after the last whole item of a list, so that the items before the cut can be read. */
export function closeCutJson(body: Buffer): string | undefined {
  let unclosed = "";
  let last: { end: number; unclosed: string } | undefined;
  for (let at = 0; at < body.length && unclosed.length <= MAX_DEPTH; at++) {
    const byte = body.readUInt8(at);
    if (byte === QUOTE) at = stringEnd(body, at);
    else if (byte === COMMA && unclosed.startsWith("]")) last = { end: at, unclosed };
    else if (byte === unclosed.charCodeAt(0)) unclosed = unclosed.slice(1);
    else unclosed = (CLOSERS.get(byte) ?? "") + unclosed;
  }
  return last && body.toString("utf8", 0, last.end) + last.unclosed;
}

function stringEnd(body: Buffer, start: number): number {
  for (let at = body.indexOf('"', start + 1); at >= 0; at = body.indexOf('"', at + 1)) {
    let escapes = 0;
    while (body[at - 1 - escapes] === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return body.length;
}
