import { describe, expect, it, onTestFinished, vi } from "vitest";
import { AddressGuard } from "../src/address-guard.ts";
import { exchange } from "../src/exchange.ts";
import { startReceiver } from "./receiver.ts";

const post = (url, options = {}) =>
  exchange({ method: "POST", url, body: "你好", deadline: Date.now() + 20_000, maxBytes: 100, ...options });
const raw = (bytes) => (request) => request.socket.end(bytes);
const toLoopback = async () => ["127.0.0.1"];

describe("answered", () => {
  it("sends the request and returns the reply", async () => {
    const { url, requests } = await startReceiver((_, response) => {
      response.writeEarlyHints({ link: "</a>; rel=preload" });
      response.writeHead(201, { "X-Trace": ["a", "b"] }).end("x".repeat(100));
    });
    expect(await post(url, { headers: { authorization: "Bearer k" } })).toMatchObject({
      kind: "answered",
      status: 201,
      headers: { "x-trace": "a, b" },
      body: Buffer.from("x".repeat(100)),
    });
    expect(requests).toMatchObject([{ url: "/secret-path?q=1", body: "你好", headers: { authorization: "Bearer k" } }]);
  });

  it.for([301, 307, 429, 503])("neither follows nor retries a %i", async (status) => {
    const { url, requests } = await startReceiver((_, response) => response.writeHead(status, { location: "/" }).end());
    expect(await post(url)).toMatchObject({ kind: "answered", status });
    expect(requests).toHaveLength(1);
  });

  it("hangs up on an endless body when the status is enough", async () => {
    const { url, sockets } = await startReceiver((_, response) => response.write("more to come"));
    expect(await post(url, { maxBytes: 0 })).toMatchObject({ kind: "answered", status: 200, body: Buffer.alloc(0) });
    await expect.poll(() => sockets.map((socket) => socket.destroyed)).toEqual([true]);
  });

  it("never reuses a connection that was not reserved", async () => {
    const { url, sockets } = await startReceiver();
    for (let call = 0; call < 3; call++) await post(url);
    expect(sockets).toHaveLength(3);
  });

  it("keeps hundreds of calls in flight at once", { timeout: 20_000 }, async () => {
    const waiting = [];
    const { url } = await startReceiver((_, response) => {
      if (waiting.push(response) === 300) for (const held of waiting) held.end();
    });
    const results = await Promise.all(Array.from({ length: 300 }, () => post(url)));
    expect(new Set(results.map(({ kind }) => kind))).toEqual(new Set(["answered"]));
  });
});

describe("never sent", () => {
  const neverSent = (reason) => ({ kind: "never_sent", blocked: false, reason: expect.stringMatching(reason) });

  it("when the connection is refused", async () => {
    const { url, close } = await startReceiver();
    await close();
    expect(await post(url)).toEqual(neverSent(/refused/));
  });

  it("when TLS fails", async () => {
    const { port } = await startReceiver();
    expect(await post(new URL(`https://127.0.0.1:${port}`))).toEqual(neverSent(/TLS/));
  });

  it("when the name has no address", async () => {
    const guard = new AddressGuard({ allow: [], resolve: async () => [] });
    expect(await post(new URL("http://nowhere.test"), { guard })).toEqual(neverSent(/not found/));
  });

  it("when a header or the scheme is invalid", async () => {
    const { url, requests } = await startReceiver();
    expect(await post(url, { headers: { authorization: "key\nx: y" } })).toEqual(neverSent(/invalid URL or header$/));
    expect(await post(new URL("data:,x"))).toMatchObject({ kind: "never_sent" });
    expect(requests).toEqual([]);
  });

  it("when the deadline passes during the lookup, even if it connects later", async () => {
    const { port, sockets } = await startReceiver();
    let finishLookup;
    const addresses = new Promise((resolve) => (finishLookup = resolve));
    const guard = new AddressGuard({ allow: ["127.0.0.1"], resolve: () => addresses });
    const result = await post(new URL(`http://slow.test:${port}`), { guard, deadline: Date.now() + 20 });
    expect(result).toEqual(neverSent(/timed out/));
    finishLookup(["127.0.0.1"]);
    await expect.poll(() => sockets[0]?.destroyed).toBe(true);
    expect(sockets[0].bytesRead).toBe(0);
  });

  it("when the process wakes past its deadline, before any timer has fired", async () => {
    const { url, sockets } = await startReceiver();
    const deadline = Date.now() + 60_000;
    const result = post(url, { deadline });
    vi.setSystemTime(deadline);
    onTestFinished(() => vi.useRealTimers());
    expect(await result).toEqual(neverSent(/timed out/));
    await expect.poll(() => sockets[0]?.destroyed).toBe(true);
    expect(sockets[0].bytesRead).toBe(0);
  });
});

describe("unanswered", () => {
  const OK = "HTTP/1.1 200 OK\r\nconnection: close\r\n";

  it.for([
    ["a reset", (request) => request.socket.resetAndDestroy(), /reset/, undefined],
    ["a silent close", raw(""), /closed/, undefined],
    ["a reply that is not HTTP", raw("hello\r\n\r\n"), /not HTTP/, undefined],
    ["a short body", raw(`${OK}content-length: 9\r\n\r\nabc`), /cut off|closed/, 200],
    ["a chunked body with no end", raw(`${OK}transfer-encoding: chunked\r\n\r\n3\r\nabc\r\n`), /cut off|closed/, 200],
    ["a body declared too large", raw(`${OK}content-length: 101\r\n\r\n`), /larger than 100 bytes/, 200],
    ["a body that grows too large", (_, response) => response.write("x".repeat(101)), /larger than 100 bytes/, 200],
  ])("after %s", async ([, reply, reason, status]) => {
    const { url, requests } = await startReceiver(reply);
    const result = await post(url);
    expect(result).toMatchObject({ kind: "unanswered", reason: expect.stringMatching(reason) });
    expect(result.part?.status).toBe(status);
    expect(requests).toHaveLength(1);
  });

  it("after the deadline, closing the connection", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const { url, sockets } = await startReceiver(() => vi.advanceTimersByTime(20_000));
    expect(await post(url)).toEqual({ kind: "unanswered", reason: "timed out waiting for the reply", timedOut: true });
    await expect.poll(() => sockets[0].destroyed).toBe(true);
  });
});

describe("listening past the deadline", () => {
  function listening() {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
    onTestFinished(() => vi.useRealTimers());
    const hangingUp = new AbortController();
    return { hangingUp, late: { until: Date.now() + 60_000, onLate: vi.fn(), hangUp: hangingUp.signal } };
  }

  it("tells of the deadline, and gives the reply that comes after it", async () => {
    const { late } = listening();
    const { url } = await startReceiver((_, response) => {
      vi.advanceTimersByTime(59_000);
      response.end("late");
    });
    expect(await post(url, { late })).toMatchObject({ kind: "answered", body: Buffer.from("late") });
    expect(late.onLate).toHaveBeenCalledOnce();
  });

  it("gives up when its own time is over", async () => {
    const { late } = listening();
    const { url } = await startReceiver(() => vi.advanceTimersByTime(60_000));
    expect(await post(url, { late })).toMatchObject({ kind: "unanswered", timedOut: true });
  });

  it("hangs up when told to", async () => {
    const { late, hangingUp } = listening();
    const { url } = await startReceiver(() => hangingUp.abort());
    expect(await post(url, { late })).toEqual({ kind: "unanswered", reason: "we hung up" });
    expect(await post(url, { late })).toMatchObject({ kind: "never_sent" });
  });
});

describe("guarded", () => {
  const blocked = { kind: "never_sent", blocked: true, reason: expect.stringContaining("127.0.0.1") };

  it("does not connect to a refused IP literal", async () => {
    const { url, sockets } = await startReceiver();
    expect(await post(url, { guard: new AddressGuard({ allow: [] }) })).toEqual(blocked);
    expect(sockets).toEqual([]);
  });

  it("checks a name again when dialling", async () => {
    const { port, sockets } = await startReceiver();
    const url = new URL(`http://moved.test:${port}`);
    const resolve = vi.fn(toLoopback).mockRejectedValueOnce(new Error("ENOTFOUND"));
    const guard = new AddressGuard({ allow: [], resolve });
    expect(await guard.refusal(url)).toBeUndefined();
    expect(await post(url, { guard })).toEqual(blocked);
    expect(sockets).toEqual([]);
  });

  it("tells the service's own port from a receiver's", async () => {
    const [own, other] = [await startReceiver(), await startReceiver()];
    const guard = new AddressGuard({ allow: [], allowLoopbackExceptPort: own.port, resolve: toLoopback });
    expect(await post(new URL(`http://here.test:${other.port}`), { guard })).toMatchObject({ status: 200 });
    expect(await post(new URL(`http://here.test:${own.port}`), { guard })).toEqual(blocked);
  });
});
