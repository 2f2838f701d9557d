import { once } from "node:events";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { ConnectionPool } from "../src/connection-pool.ts";
import { dialFor } from "../src/dispatchers.ts";
import { Reservation, reserve } from "../src/reservation.ts";
import { startReceiver } from "./receiver.ts";

const soon = () => Date.now() + 20_000;
const post = (reservation, url) =>
  reservation.exchange({ method: "POST", url, body: "x", deadline: soon(), maxBytes: 100 });
const call = async (url) => post(await reserve(url, soon()), url);
const turn = () => new Promise((resolve) => setImmediate(resolve));
/** Our side has closed too, so it has seen the close. */
const closeFromServer = (socket) => once(socket.end(), "close").then(turn).then(turn);
/** `expect.poll` would move the clock. */
async function until(isSo) {
  while (!isSo()) await turn();
}

/** A server that has shown that it keeps a used connection open. Nothing of that is in its lists. */
async function startTrusted(reply = (_, response) => response.end()) {
  let isTrusted = false;
  const receiver = await startReceiver((request, response) => (isTrusted ? reply(request, response) : response.end()));
  await call(receiver.url);
  vi.advanceTimersByTime(1_250);
  await once(receiver.sockets[0], "close");
  receiver.sockets.length = receiver.requests.length = 0;
  isTrusted = true;
  return receiver;
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["Date", "performance", "setInterval", "clearInterval"] });
  return () => vi.useRealTimers();
});

describe("a used connection", () => {
  it("is used again for under a second, and then closed", async () => {
    const { url, sockets } = await startTrusted();
    for (const idleMs of [0, 850, 850]) {
      vi.advanceTimersByTime(idleMs);
      expect(await call(url)).toMatchObject({ status: 200 });
    }
    expect(sockets).toHaveLength(1);
    vi.advanceTimersByTime(1_250);
    await once(sockets[0], "close");
    expect(vi.getTimerCount()).toBe(0);
  });

  it("carries no call before one has been seen to last", async () => {
    const { url, sockets } = await startReceiver();
    for (let calls = 0; calls < 3; calls++) await call(url);
    expect(sockets).toHaveLength(3);
  });

  it("is stale after the machine has slept, though no timer has fired", async () => {
    const { url, sockets } = await startTrusted();
    await call(url);
    vi.setSystemTime(Date.now() + 1_000);
    await call(url);
    expect(sockets).toHaveLength(2);
  });

  it.for([
    ["an error", (_, response) => response.writeHead(500).end()],
    ["a reply that says that it closes", (_, response) => response.writeHead(200, { connection: "close" }).end()],
    ["a reply that is too large", (_, response) => response.end("x".repeat(101))],
  ])("is not kept after %s", async ([, reply]) => {
    const { url, sockets, requests } = await startTrusted(reply);
    for (let calls = 0; calls < 2; calls++) await call(url);
    expect([sockets.length, requests.length]).toEqual([2, 2]);
  });

  it("never sends again a call that was written, and is not trusted after that", async () => {
    const { url, sockets, requests } = await startTrusted((request, response) =>
      requests.length === 2 ? request.socket.destroy() : response.end(),
    );
    const kinds = [];
    for (let calls = 0; calls < 4; calls++) kinds.push((await call(url)).kind);
    expect(kinds).toEqual(["answered", "unanswered", "answered", "answered"]);
    expect([sockets.length, requests.length]).toEqual([3, 4]);
  });

  it("is not kept for ten minutes once the server has closed one early", async () => {
    const { url, sockets } = await startTrusted();
    await call(url);
    await closeFromServer(sockets[0]);
    for (let calls = 0; calls < 2; calls++) await call(url);
    expect(sockets).toHaveLength(3);
    vi.advanceTimersByTime(600_000);
    await call(url);
    vi.advanceTimersByTime(1_250);
    for (let calls = 0; calls < 2; calls++) await call(url);
    expect(sockets).toHaveLength(5);
  });
});

describe("a reservation", () => {
  it("stands before anything is sent, can be handed back, and carries one request", async () => {
    const { url, sockets, requests } = await startReceiver();
    (await reserve(url, soon())).release();
    await until(() => sockets.length === 1);
    vi.advanceTimersByTime(3_800);
    const reservation = await reserve(url, soon());
    expect(sockets[0].bytesRead).toBe(0);
    expect(await post(reservation, url)).toMatchObject({ kind: "answered" });
    expect(await post(reservation, url)).toMatchObject({ kind: "never_sent" });
    expect([sockets.length, requests.length]).toEqual([1, 1]);
  });

  describe.for(["used", "unused"])("whose connection is %s", (wear) => {
    it.for([
      ["goes stale", () => vi.advanceTimersByTime(wear === "used" ? 1_000 : 4_000)],
      ["is closed", closeFromServer],
      ["is reset", (socket) => once(socket.resetAndDestroy(), "close").then(turn).then(turn)],
      [
        "is told of a timeout",
        (socket) => new Promise((resolve) => socket.on("close", resolve).write("HTTP/1.1 408 Timeout\r\n\r\n")),
      ],
    ])("dials again if that %s before the request", async ([, spoil]) => {
      const { url, sockets, requests } = await startTrusted();
      if (wear === "used") await call(url);
      const reservation = await reserve(url, soon());
      await until(() => sockets.length === 1);
      const { bytesRead } = sockets[0];
      await spoil(sockets[0]);
      expect(await post(reservation, url)).toMatchObject({ status: 200 });
      expect([sockets.length, sockets[0].bytesRead]).toEqual([2, bytesRead]);
      expect(requests).toHaveLength(wear === "used" ? 2 : 1);
    });
  });

  it("gives the reason that there is no connection", async () => {
    const { url, port, close } = await startReceiver();
    expect(await reserve(new URL(`https://127.0.0.1:${port}`), soon())).toMatch(/TLS/);
    const hangingUp = new AbortController();
    const reserving = reserve(new URL(`https://127.0.0.1:${port}`), soon(), hangingUp.signal);
    hangingUp.abort();
    expect(await reserving).toBe("we hung up");
    await close();
    expect(await reserve(url, soon())).toMatch(/refused/);
  });
});

describe("a spare", () => {
  /** Makes one call to a server that takes this long to dial. */
  async function afterCall(dialMs) {
    const { url, sockets } = await startReceiver();
    const dial = dialFor(url);
    const dials = { begun: 0, ended: 0 };
    const pool = new ConnectionPool(url.origin, (callback) => {
      if (dials.begun++ === 0) vi.advanceTimersByTime(dialMs);
      dial((...result) => {
        dials.ended += 1;
        callback(...result);
      });
    });
    await post(new Reservation(pool, await pool.open()), url);
    async function pass(ms) {
      for (let passed = 0; passed < ms; passed += 250) {
        vi.advanceTimersByTime(250);
        await until(() => dials.ended === dials.begun && sockets.length === dials.begun);
      }
    }
    onTestFinished(() => void vi.clearAllTimers());
    return { pool, sockets, pass };
  }

  it("is always ready for a minute after a call to a distant server, and no longer", async () => {
    const { pool, sockets, pass } = await afterCall(300);
    for (let seconds = 0; seconds < 60; seconds++) {
      await pass(1_000);
      const spare = pool.borrowIdle();
      expect(spare?.wear).toBe("unused");
      pool.keep(spare);
    }
    await pass(5_000);
    expect([pool.borrowIdle(), vi.getTimerCount()]).toEqual([undefined, 0]);
    expect(sockets.length).toBeLessThan(25);
  });

  it("is not kept for a near server", async () => {
    const { sockets, pass } = await afterCall(5);
    await pass(5_000);
    expect(sockets).toHaveLength(1);
  });

  it("is not kept for a server that has closed one early", async () => {
    const { pool, sockets, pass } = await afterCall(300);
    await pass(2_000);
    await closeFromServer(sockets[1]);
    await pass(5_000);
    expect([pool.borrowIdle(), sockets.length]).toEqual([undefined, 2]);
  });
});
