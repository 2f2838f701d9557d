import { buffer } from "node:stream/consumers";
import { expect, it } from "vitest";
import { parseEvents } from "../src/http/events.ts";
import { joinEvents, readLive } from "../src/vendors/minimax/speech-events.ts";

const piece = (audio) => ({ data: { audio, status: 1 } });
const last = (audio, audio_size?) => ({ data: { audio, status: 2 }, extra_info: { audio_size } });
const bodyOf = (events) => Buffer.from(events.map((event) => `data: ${JSON.stringify(event)}`).join("\r\n\r\n"));

it.for([
  ["is empty", [piece("01"), piece("0203"), last("", 3)]],
  ["repeats it all", [piece("01"), piece("0203"), last("010203", 3)]],
  ["repeats it all, with no size", [piece("01"), piece("0203"), last("010203")]],
  ["holds the rest", [piece("01"), last("0203", 3)]],
  ["is the only one", [last("010203", 3)]],
])("gives the audio once when the last event %s", async ([, events]) => {
  async function* bytes() {
    for (const byte of bodyOf(events)) yield Buffer.of(byte);
  }
  expect(joinEvents(parseEvents(bodyOf(events))).data.audio).toBe("010203");
  expect((await buffer(readLive(bytes()))).toString("hex")).toBe("010203");
});

it("believes an error only before any audio, and gives nothing of a stream with no end", () => {
  const error = { base_resp: { status_code: 1024 } };
  expect([[error], [piece("01"), error], [piece("01")]].map(joinEvents)).toEqual([error, {}, undefined]);
});
