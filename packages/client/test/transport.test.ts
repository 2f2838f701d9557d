import { text } from "node:stream/consumers";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { inBatches } from "../src/batches.ts";
import { Transport } from "../src/transport.ts";

/** A service that answers 503 once, and then 200. */
async function setUp() {
  const bodies = [];
  const server = await serveOnLoopback(async (request, response) => {
    response.writeHead(bodies.push(await text(request)) === 1 ? 503 : 200).end("{}");
  });
  onTestFinished(server.stop);
  const transport = new Transport({ url: server.url, key: "otk_test" });
  return {
    bodies,
    post: (options) => transport.request("POST", "/v1/any", z.object({}), { requestId: "一" }, options),
  };
}

it("repeats the same bytes of a request that is safe to repeat", async () => {
  const { bodies, post } = await setUp();
  await post({ idempotent: true });
  expect(bodies).toEqual(['{"requestId":"一"}', '{"requestId":"一"}']);
});

it("sends any other POST once, and says that the fault was transient", async () => {
  const { bodies, post } = await setUp();
  await expect(post({})).rejects.toMatchObject({ transient: true });
  expect(bodies).toHaveLength(1);
});

it("parts jobs into batches by their number and by their bytes", () => {
  const sizes = (jobs) => [...inBatches(jobs)].map(({ length }) => length);
  expect([sizes(Array(1_001).fill({})), sizes(Array(3).fill("字".repeat(1_500_000)))]).toEqual([
    [1_000, 1],
    [2, 1],
  ]);
});
