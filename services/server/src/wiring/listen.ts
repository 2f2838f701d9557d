import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { SetupError } from "@onetake/input";

/** Longer than the 60 s of common proxies, so that they, not we, close an idle connection. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 10_000;

export interface Listener {
  port: number;
  /** An address that reaches it from this machine. */
  url: string;
  serve: (handler: RequestListener) => void;
  close: () => Promise<void>;
}

/** Takes the port first and answers 503 until `serve`, so that a port in use stops a start before it touches anything. */
export async function listen(host: string, wantedPort: number): Promise<Listener> {
  let handler: RequestListener = (_request, response) => void response.writeHead(503, { "Retry-After": "1" }).end();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => handler(request, response));
  try {
    await once(server.listen({ host, port: wantedPort, backlog: 4_096 }), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new SetupError(
      code === "EADDRINUSE"
        ? `Port ${wantedPort} on ${host} is in use, perhaps by another Onetake. Stop that, or set PORT to another.`
        : `Cannot listen on HOST ${host} and PORT ${wantedPort}: ${message}`,
    );
  }
  const { address, port } = server.address() as AddressInfo;
  const reachable = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
  return {
    port,
    url: `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`,
    serve: (next) => void (handler = next),
    async close() {
      if (!server.listening) return;
      const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
      const giveUp = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearInterval(closeIdle);
      clearTimeout(giveUp);
    },
  };
}
