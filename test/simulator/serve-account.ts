import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer, json as readJson } from "node:stream/consumers";
import type { Account } from "./account.ts";
import { audioFault, type Fault, isAmong, LOST_REPLIES, REFUSALS } from "./faults.ts";
import { UNDECODABLE } from "./media.ts";
import { bytes, type Call, json, page, type Reply, type Route } from "./protocol.ts";

const COUNTERS = { generate: "requests", poll: "polls", download: "downloads" } as const;

const KEPT_BODIES = 20;

export function send(response: ServerResponse, { status, headers, body }: Reply) {
  response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
}

/** Sends a reply, or whatever a fault on the way leaves of it. */
function deliver(response: ServerResponse, reply: Reply, fault?: Fault) {
  switch (fault) {
    case "bare_500":
      return send(response, { ...bytes("Internal Server Error", "text/plain"), status: 500 });
    case "gateway_500":
      return send(
        response,
        json({ error: { message: "upstream error", type: "new_api_error", code: "do_request_failed" } }, 500),
      );
    case "bare_503":
      return send(response, {
        ...bytes("upstream connect error or disconnect/reset before headers", "text/plain"),
        status: 503,
      });
    case "gateway_timeout":
      return send(response, page(504, "504 Gateway Time-out"));
    case "html":
      return send(response, page(200, "Checking your browser"));
    case "empty":
      return send(response, { ...reply, status: 200, body: "" });
    case "reset_after":
      return void response.socket?.resetAndDestroy();
    case "timeout":
      return;
    case "cut_off": {
      const body = Buffer.from(reply.body);
      response.writeHead(reply.status, reply.headers);
      return void response.write(body.subarray(0, body.length >> 1), () => response.destroy());
    }
    default:
      return send(response, reply);
  }
}

const downloadRoute = (account: Account): Route => ({
  method: "GET",
  path: /^\/files\/(.+)$/,
  step: "download",
  text: ({ param }) => account.files.get(param)?.text,
  answer({ param, fault }) {
    const reply = account.files.get(param)?.reply ?? page(404, "Not Found");
    if (fault === "bad_payload") return { ...reply, body: UNDECODABLE };
    // A file server knows none of the vendor's words.
    if (fault === "rate_limit") return page(429, "Too Many Requests");
    if (fault === "overloaded" || fault === "internal_error") return page(503, "Service Unavailable");
    return isAmong(REFUSALS, fault) ? page(403, "Forbidden") : reply;
  },
});

/** Counts a request as in flight until the returned function is called or the caller hangs up. */
function countInFlight({ stats }: Account, response: ServerResponse) {
  stats.maxInFlight = Math.max(stats.maxInFlight, ++stats.inFlight);
  const land = () => {
    if (response.listeners("close").includes(land)) stats.inFlight -= 1;
    response.off("close", land);
  };
  response.on("close", land);
  return land;
}

async function generate(account: Account, route: Route, call: Call, response: ServerResponse) {
  const land = countInFlight(account, response);
  if (account.bodies.push(call.body) > KEPT_BODIES) account.bodies.shift();
  const reply = await route.answer(call);
  await account.finishRequest();
  const fault = audioFault(call.fault) ? undefined : (call.fault ?? account.drawFault());
  const brokeOff = fault === "internal_error" ? account.protocol.brokeOff : undefined;
  if (brokeOff || isAmong(LOST_REPLIES, fault)) account.stats.dropped += 1;
  if (fault === "late") await account.beLate();
  account.firstBytes.push({ text: String(route.text?.(call)), at: performance.now() });
  const pause = !brokeOff && reply.status === 200 && (!fault || fault === "cut_off") && account.secondHalf();
  if (pause) {
    const body = Buffer.from(reply.body);
    response.writeHead(200, reply.headers).write(body.subarray(0, body.length >> 1));
    await pause;
    land();
    return void (fault ? response.destroy() : response.end(body.subarray(body.length >> 1)));
  }
  if (fault !== "timeout") land();
  deliver(response, brokeOff ?? reply, fault);
}

/** A form's files become buffers, and a part whose name ends in `[]` a list. */
async function readBody(request: IncomingMessage) {
  const type = request.headers["content-type"] ?? "";
  if (type.startsWith("application/json")) return readJson(request);
  if (!type.startsWith("multipart/form-data")) return undefined;
  const fields = {};
  for (const [name, value] of await new Response(await buffer(request), {
    headers: { "content-type": type },
  }).formData()) {
    const content = typeof value === "string" ? value : Buffer.from(await value.arrayBuffer());
    fields[name] = name.endsWith("[]") ? [...(fields[name] ?? []), content] : content;
  }
  return fields;
}

/** Answers one request; `url` is without the account's prefix. */
export async function serveAccount(account: Account, url: URL, request: IncomingMessage, response: ServerResponse) {
  const { api, protocol, stats } = account;
  const { headers } = request;
  const route = [...api.routes, downloadRoute(account)].find(
    ({ method, path }) => method === request.method && path.test(url.pathname),
  );
  if (!route) return send(response, page(404, "Not Found"));
  const { step } = route;
  if (step) stats[COUNTERS[step]] += 1;
  if (step && account.takeFault(step, "", "reset_before")) return void request.socket.resetAndDestroy();

  const body = await readBody(request).catch(() => undefined);
  const call: Call = { param: route.path.exec(url.pathname)?.[1] ?? "", query: url.searchParams, headers, body };
  if (step !== "download") {
    if (!api.accepts(headers)) return send(response, protocol.refusals.bad_key);
    for (const [name, value] of Object.entries(api.replyHeaders?.() ?? {})) response.setHeader(name, value);
  }

  const throttled = step === "generate" ? account.throttle() : undefined;
  if (step && !throttled) call.fault = account.takeFault(step, String(route.text?.(call) ?? ""));
  if (throttled || call.fault === "rate_limit") stats.rateLimited += 1;
  const refusal = step !== "download" && isAmong(REFUSALS, call.fault) ? protocol.refusals[call.fault] : throttled;
  if (refusal) return send(response, refusal);
  // One that waits for a certain text can only come once the body is read.
  if (call.fault === "reset_before") return void request.socket.resetAndDestroy();
  if (step === "generate") return generate(account, route, call, response);
  const brokeOff = step === "poll" && call.fault === "internal_error" ? protocol.brokeOff : undefined;
  deliver(response, brokeOff ?? (await route.answer(call)), call.fault);
}
