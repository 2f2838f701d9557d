import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback server for one test. It records each request, then lets `reply` answer it. */
export async function startReceiver(reply = (_request, response) => response.end("ok")) {
  const requests = [];
  const sockets = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    reply(request, response);
  });
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
  const { port } = server.address();
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: new URL(`http://127.0.0.1:${port}/secret-path?q=1`), port, requests, sockets, close };
}
