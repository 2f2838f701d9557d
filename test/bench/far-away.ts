/** Puts a server on loopback far away, behind TLS. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { request } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { execa } from "execa";

const ROUND_TRIP_MS = 150;

export async function makeCertificate(folder: string) {
  const [keyFile, certFile] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
  await execa`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${keyFile} -out ${certFile} -subj /CN=far -addext subjectAltName=IP:127.0.0.1`;
  return { key: await readFile(keyFile), cert: await readFile(certFile), certFile };
}

/** When a server drops an idle connection, which it never announces. */
export interface IdleRules {
  usedMs: number;
  unusedMs: number;
  /** As a NAT does, it sends no close, and breaks the connection only when a request comes. */
  forgets: boolean;
}

export async function placeFarAway(baseUrl: string, { key, cert }: { key: Buffer; cert: Buffer }, idle?: IdleRules) {
  const { origin, pathname } = new URL(baseUrl);
  const sockets = new Set<Socket>();
  const track = (socket: Socket) => {
    sockets.add(socket.setNoDelay().on("error", () => undefined));
    return socket.on("close", () => sockets.delete(socket));
  };

  const timers = new WeakMap<Socket, NodeJS.Timeout>();
  const forgotten = new WeakSet<Socket>();
  function dropWhenIdle(socket: Socket, limit: "usedMs" | "unusedMs") {
    const drop = () => (idle.forgets ? forgotten.add(socket) : socket.destroy());
    if (idle) timers.set(socket, setTimeout(drop, idle[limit]).unref());
  }
  const front = createHttpsServer({ key, cert, keepAliveTimeout: 0 }, (incoming, response) => {
    const { socket, url, method, headers } = incoming;
    if (forgotten.has(socket)) return void socket.destroy();
    clearTimeout(timers.get(socket));
    response.on("finish", () => dropWhenIdle(socket, "usedMs"));
    const onward = request(origin + url, { method, headers }, (reply) => {
      delete reply.headers["keep-alive"];
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(onward.on("error", () => socket.destroy()));
  });
  front.on("secureConnection", (socket) => dropWhenIdle(track(socket), "unusedMs"));
  await once(front.listen(0, "127.0.0.1"), "listening");

  /** Bytes and the close each arrive half a round trip after they could leave, and in order. */
  function carry(from: Socket, to: Socket, leavesFrom: number) {
    let last: Promise<unknown> = Promise.resolve();
    const later = (act: () => void) => {
      const waitMs = Math.max(leavesFrom - performance.now(), 0) + ROUND_TRIP_MS / 2;
      last = Promise.all([last, new Promise((resolve) => setTimeout(resolve, waitMs))]).then(act);
    };
    from.on("data", (chunk) => later(() => to.write(chunk))).on("close", () => later(() => to.end()));
  }
  const relay = createServer((client) => {
    const server = track(connect(front.address().port, "127.0.0.1"));
    // The kernel answers TCP's handshake at once, so its round trip is added to the client's first bytes.
    carry(track(client), server, performance.now() + ROUND_TRIP_MS);
    carry(server, client, 0);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");

  return {
    baseUrl: `https://127.0.0.1:${relay.address().port}${pathname}`,
    stop() {
      for (const server of [relay, front]) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
