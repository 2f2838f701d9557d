/** Server-sent events whose data is JSON. */
import { parseJson } from "@onetake/contracts";
import { createParser } from "eventsource-parser";

export const isEventStream = (body: Buffer): boolean =>
  /^\s*((data|event|id|retry):|: )/.test(body.toString("utf8", 0, 16));

/** Makes a function that takes a stream's bytes in order, and gives the events that each lot completes. */
export function eventReader(): (bytes: Buffer) => unknown[] {
  const events: unknown[] = [];
  const parser = createParser({ onEvent: ({ data }) => void events.push(parseJson(data)) });
  const utf8 = new TextDecoder();
  return (bytes) => {
    parser.feed(utf8.decode(bytes, { stream: true }));
    return events.splice(0).filter((event) => event !== undefined);
  };
}

/** The body is whole, so its last event counts even with no blank line after it. */
export function parseEvents(body: Buffer): unknown[] {
  const read = eventReader();
  return [...read(body), ...read(Buffer.from("\n\n"))];
}
