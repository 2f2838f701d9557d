import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { decompress, isCompressed } from "../src/decompress.ts";

const plain = Buffer.from("Doors closing. ".repeat(20));
const replyOf = (coding, body) => ({ status: 200, headers: { "content-encoding": coding }, body });

it.for([
  ["gzip", gzipSync(plain)],
  ["X-GZIP", gzipSync(plain)],
  ["gzip", Buffer.concat([gzipSync(plain.subarray(0, 9)), gzipSync(plain.subarray(9))])],
  ["gzip", plain],
  [undefined, gzipSync(plain)],
  ["deflate", deflateSync(plain)],
  ["deflate", deflateRawSync(plain)],
  ["br", brotliCompressSync(plain)],
  ["gzip, br", brotliCompressSync(gzipSync(plain))],
  ["br, gzip", gzipSync(brotliCompressSync(plain))],
  ["identity", plain],
])("reads case %#, whose encoding is %s", async ([coding, body]) => {
  const reply = await decompress(replyOf(coding, body), plain.length);
  expect([reply.body, reply.fault, isCompressed(reply)]).toEqual([plain, undefined, false]);
});

it.for([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
])("stops %s at the cap, and sees it cut off", async ([coding, compress]) => {
  const large = await decompress(replyOf(coding, compress(Buffer.alloc(2_000_000))), 100);
  expect([large.body.length, large.fault]).toEqual([100, "the reply expands to more than 100 bytes"]);
  expect((await decompress(replyOf(coding, compress(plain).subarray(0, -3)), 1_000)).fault).toMatch(/cut off/);
});

it("gives up on endless layers", async () => {
  const body = gzipSync(gzipSync(gzipSync(gzipSync(plain))));
  expect((await decompress(replyOf("gzip", body), 1_000)).fault).toMatch(/over 3 times/);
});
