/** What a real server will not do on demand. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { expect, it, onTestFinished, vi } from "vitest";
import { S3Storage } from "../src/s3-storage.ts";
import { nameOf } from "./storage-suite.ts";

vi.setConfig({ testTimeout: 60_000 });

const name = nameOf("abc");
const account = { region: "us-east-1", accessKeyId: "id", secretAccessKey: "secret", isPathStyle: true };
const failsWith = (work, code) => expect(work).rejects.toMatchObject({ name: "StorageError", code });

async function storageOn(handler, patienceMs?: number) {
  const server = await serveOnLoopback(handler);
  onTestFinished(server.stop);
  return new S3Storage({ ...account, endpoint: server.url, bucket: "media", prefix: "", patienceMs });
}

it.for([
  ["before its answer", () => {}],
  ["within its answer", (_, response) => response.writeHead(200, { "content-length": 9 }).write("<")],
  ["within an error", (_, response) => response.writeHead(403, { "content-length": 9 }).write("<")],
])("gives up on a server that freezes %s", async ([, handler]) => {
  const storage = await storageOn(handler, 200);
  const calls = [
    storage.put(name, Buffer.from("x")),
    storage.putFile(name, import.meta.filename),
    storage.copy(name, nameOf("def")),
    storage.read(name),
    storage.size(name),
    storage.stream(name).then(buffer),
    storage.list("ab"),
    storage.remove(name),
  ];
  await Promise.all(calls.map((call) => failsWith(call, "ETIMEDOUT")));
});

it("reports a download that is cut short", async () => {
  const storage = await storageOn((_, response) => {
    response.writeHead(200, { "content-length": 9 }).write("x", () => response.destroy());
  });
  await failsWith(storage.read(name), "ECONNRESET");
  await failsWith(storage.stream(name).then(buffer), "ECONNRESET");
});

it("does not take a proxy's 404 for an absent file", async () => {
  const storage = await storageOn((_, response) => response.writeHead(404).end());
  for (const method of ["read", "size", "stream", "remove"]) await failsWith(storage[method](name), "HTTP_404");
});

it("waits for a paused reader for longer than for the server", async () => {
  const bytes = Buffer.alloc(4_000_000);
  const storage = await storageOn((request, response) => request.method === "GET" && response.end(bytes), 2_000);
  const paused = await storage.stream(name);
  await failsWith(storage.remove(name), "ETIMEDOUT");
  expect((await buffer(paused)).length).toBe(bytes.length);
});

it("writes while 100 downloads stand open, and hangs up on those that are dropped", async () => {
  const hangUps = [];
  const storage = await storageOn((request, response) => {
    if (request.method === "PUT") return response.end();
    hangUps.push(once(response, "close"));
    response.write("x");
  });
  const downloads = await Promise.all(Array.from({ length: 100 }, () => storage.stream(name)));
  await storage.put(name, Buffer.from("x"));
  for (const download of downloads) download.destroy();
  expect(await Promise.all(hangUps)).toHaveLength(100);
});

it("sends a file again, whole and with no chunked checksum, when asked to slow down", async () => {
  const uploads = [];
  const storage = await storageOn(async (request, response) => {
    uploads.push({ headers: Object.keys(request.headers).join(), body: await buffer(request) });
    if (uploads.length > 1) response.end();
    else response.writeHead(503).end("<Error><Code>SlowDown</Code></Error>");
  });
  await storage.putFile(name, import.meta.filename);
  const plain = { headers: expect.not.stringMatching(/checksum|encoding/), body: await readFile(import.meta.filename) };
  expect(uploads).toEqual([plain, plain]);
});

it("reports a local file that cannot be read", async () => {
  const storage = await storageOn(() => {});
  await failsWith(storage.putFile(name, import.meta.dirname), "EISDIR");
});

it("lists past the first page", async () => {
  const storage = await storageOn((request, response) => {
    const isFirst = !request.url.includes("continuation-token=more");
    const more = isFirst ? "<IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken>" : "";
    const key = nameOf(isFirst ? "ab1" : "ab2");
    response.end(`<ListBucketResult>${more}<Contents><Key>${key}</Key></Contents></ListBucketResult>`);
  });
  expect(await storage.list("ab")).toEqual([nameOf("ab1"), nameOf("ab2")]);
});
