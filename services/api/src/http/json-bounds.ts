import { formatCount, LIMITS, Problem, TOO_MANY_ENTRIES } from "@onetake/contracts";

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const isOpening = (byte: number): boolean => byte === 0x5b || byte === 0x7b;
const isClosing = (byte: number): boolean => byte === 0x5d || byte === 0x7d;

interface Container {
  start: number;
  entries: number;
  valuesBefore: number;
  cutsBefore: number;
}

/**
 * Parsing and checking take seconds on JSON that is deep or wide, and stall every other caller meanwhile. No request has
 * such parts, so one quick pass swaps each for a value that its field refuses. Only that job of a batch is then lost.
 */
export function withinBounds(json: Buffer): Buffer {
  const open: Container[] = [];
  const cuts: { start: number; end: number; standIn: string }[] = [];
  let [values, tooDeep] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (open.length > LIMITS.jsonDepth && (isOpening(byte) || tooDeep > 0)) {
      tooDeep += isOpening(byte) ? 1 : isClosing(byte) ? -1 : 0;
    } else if (isOpening(byte)) {
      open.push({ start: at, entries: 1, valuesBefore: values++, cutsBefore: cuts.length });
    } else if (byte === COMMA && open.length > 0) {
      (open.at(-1) as Container).entries += 1;
      values += 1;
    } else if (isClosing(byte) && open.length > 0) {
      const { start, entries, valuesBefore, cutsBefore } = open.pop() as Container;
      if (open.length < LIMITS.jsonDepth && entries <= LIMITS.jsonEntries) continue;
      cuts.length = cutsBefore;
      cuts.push({ start, end: at + 1, standIn: entries > LIMITS.jsonEntries ? `${TOO_MANY_ENTRIES}` : "[]" });
      values = valuesBefore + 1;
    }
  }
  if (open.length > LIMITS.jsonDepth)
    throw new Problem(
      "invalid_request",
      `The body is nested more than ${LIMITS.jsonDepth} deep, and is not valid JSON.`,
    );
  if (values > LIMITS.jsonValues)
    throw new Problem(
      "too_large",
      `The body has over ${formatCount(LIMITS.jsonValues)} values. Send less in one request.`,
    );
  if (cuts.length === 0) return json;
  const kept = cuts.flatMap(({ start, standIn }, at) => [
    json.subarray(cuts[at - 1]?.end ?? 0, start),
    Buffer.from(standIn),
  ]);
  return Buffer.concat([...kept, json.subarray(cuts.at(-1)?.end)]);
}
