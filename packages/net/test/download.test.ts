import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { AddressGuard } from "../src/address-guard.ts";
import { download } from "../src/download.ts";
import { startReceiver } from "./receiver.ts";

const guard = new AddressGuard({ allow: ["127.0.0.1"] });
const get = (url, options = {}) => download({ url, deadline: Date.now() + 20_000, maxBytes: 100, guard, ...options });
const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();

it("follows a redirect, and gives the credentials to their origin alone", async () => {
  const cdn = await startReceiver();
  const provider = await startReceiver(redirectTo(cdn.url.href));
  const credentials = { origin: provider.url, headers: { "x-key": "k" } };
  expect(await get(provider.url, { credentials })).toMatchObject({ status: 200, body: Buffer.from("ok") });
  expect(provider.requests[0].headers["x-key"]).toBe("k");
  expect(cdn.requests[0].headers["x-key"]).toBeUndefined();
});

it("guards each redirect", async () => {
  const inner = await startReceiver();
  const provider = await startReceiver(redirectTo(inner.url.href));
  const result = await get(provider.url, { guard: new AddressGuard({ allow: [] }).allowing(provider.url) });
  expect(result).toMatchObject({ kind: "never_sent", blocked: true });
  expect(provider.requests).toHaveLength(1);
  expect(inner.sockets).toEqual([]);
});

it("stops after five redirects", async () => {
  const { url, requests } = await startReceiver(redirectTo("/again"));
  expect(await get(url)).toEqual({ kind: "unanswered", reason: "redirected more than 5 times" });
  expect(requests).toHaveLength(6);
});

it("reports a redirect that leads nowhere", async () => {
  const { url } = await startReceiver(redirectTo("http://["));
  expect(await get(url)).toMatchObject({ kind: "unanswered", reason: "redirected to no valid URL" });
});

it("decompresses a file, within the same cap", async () => {
  const serve = (text) =>
    startReceiver((_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(text)));
  expect(await get((await serve("ok")).url)).toMatchObject({ kind: "answered", body: Buffer.from("ok") });
  const large = await get((await serve("x".repeat(101))).url);
  expect(large).toEqual({ kind: "unanswered", reason: "the reply expands to more than 100 bytes" });
});
