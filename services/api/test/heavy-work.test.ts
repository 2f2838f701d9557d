import { once } from "node:events";
import { connect } from "node:net";
import { Readable } from "node:stream";
import type { Storage } from "@onetake/storage";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { expect, it, onTestFinished, vi } from "vitest";
import { TenantLimit } from "../src/context/tenant-limit.ts";
import { LONGEST_PAUSE_MS } from "../src/http/chunks.ts";
import { sendFile } from "../src/http/files.ts";

it("bounds all tenants' work together, gives them turns, and begins none whose caller has gone", async () => {
  const [limit, gone, begun] = [new TenantLimit(1, 2), new AbortController(), [] as string[]];
  let [running, most] = [0, 0];
  const run = (name: string, signal?: AbortSignal) =>
    limit.run(
      name[0],
      async () => {
        begun.push(name);
        most = Math.max(most, ++running);
        await new Promise(setImmediate);
        running -= 1;
      },
      signal,
    );
  const all = [run("a1"), run("a2", gone.signal), run("a3"), run("b1"), run("c1"), run("d1", gone.signal)];
  gone.abort();
  await Promise.allSettled(all);
  expect([begun, most]).toEqual([["a1", "b1", "c1", "a3"], 2]);
});

it("breaks a file off when its listener has read nothing for too long", async () => {
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const content = new Readable({ read: () => content.push(Buffer.alloc(2 ** 20)) });
  const storage = { size: async () => 2 ** 40, stream: async () => content } as unknown as Storage;
  let sending: Promise<unknown>;
  const server = await serveOnLoopback((_request, response) => {
    sending = sendFile(storage, `${"0".repeat(40)}.wav`, response).catch(() => "broken off");
  });
  onTestFinished(server.stop);
  const listener = connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => undefined);
  onTestFinished(() => void listener.destroy());
  listener.write("GET / HTTP/1.1\r\nHost: test\r\n\r\n");
  await once(listener, "readable");

  const [giveUp] = timers.mock.calls.find(([, ms]) => ms === LONGEST_PAUSE_MS)!;
  (giveUp as () => void)();
  expect([await sending, content.destroyed]).toEqual(["broken off", true]);
});
