import { formatCount, LIMITS, Problem } from "@onetake/contracts";

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const isOpening = (byte: number): boolean => byte === 0x5b || byte === 0x7b;
const isClosing = (byte: number): boolean => byte === 0x5d || byte === 0x7d;

/**
 * Parsing and checking take seconds on JSON that is deep or wide, and stall every other caller meanwhile. No request has
 * such parts, so one quick pass refuses the body at the first limit that it breaks.
 */
export function checkBounds(json: Buffer): void {
  /** How many entries the innermost open list or object has so far, and the same for each one around it. */
  let entries = 0;
  const outer: number[] = [];
  let values = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (isOpening(byte)) {
      if (outer.push(entries) > LIMITS.jsonDepth)
        throw new Problem("invalid_request", `The body is nested more than ${LIMITS.jsonDepth} deep. Flatten it.`);
      entries = 1;
      values += 1;
    } else if (byte === COMMA && outer.length > 0) {
      if (++entries > LIMITS.jsonEntries)
        throw new Problem(
          "invalid_request",
          `The body has a list or an object of more than ${formatCount(LIMITS.jsonEntries)} entries. Send fewer.`,
        );
      values += 1;
    } else if (isClosing(byte)) {
      entries = outer.pop() ?? 0;
    }
    if (values > LIMITS.jsonValues)
      throw new Problem(
        "too_large",
        `The body has over ${formatCount(LIMITS.jsonValues)} values. Send less in one request.`,
      );
  }
}
