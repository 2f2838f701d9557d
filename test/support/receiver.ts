import { text } from "node:stream/consumers";
import { serveOnLoopback } from "@onetake/testing/loopback";

/** A webhook receiver. Set `answer` to a status, or to "hang". */
export async function startReceiver(port?: number) {
  const receiver = {
    answer: 204 as number | "hang",
    requests: [] as { path: string; headers: Record<string, string>; body: string; answer: number | "hang" }[],
  };
  const server = await serveOnLoopback(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const { answer } = receiver;
    receiver.requests.push({ path: request.url!, headers: request.headers as Record<string, string>, body, answer });
    if (answer !== "hang") response.writeHead(answer, { location: "/elsewhere" }).end();
  }, port);
  return Object.assign(receiver, server);
}
