import { parseSettings } from "@onetake/input";
import { AddressGuard } from "@onetake/net";
import type { Redis } from "ioredis";
import { z } from "zod";
import { serveUntilStopped } from "./lifetime.ts";
import { listen } from "./listen.ts";
import { createLogger } from "./logger.ts";
import { readSettings, required } from "./settings.ts";
import type { Wiring } from "./wiring.ts";

const Port = z.coerce.number().int().min(0).max(65_535);

/** Runs one role by itself, on a Redis that is there already. */
export function serveRole(
  role: Wiring["role"],
  start: (wiring: Wiring) => Promise<void>,
  settings = readSettings(),
  redisUrl = required(settings.environment, "REDIS_URL"),
): Promise<void> {
  const { environment } = settings;
  const webhookGuard = new AddressGuard({ allow: environment.ONETAKE_WEBHOOK_ALLOW });
  const log = createLogger(environment);
  return serveUntilStopped(log, (lifetime) => start({ ...settings, ...lifetime, role, redisUrl, webhookGuard, log }));
}

/** Answers on `port`, if there is one, with whether the role that `start` starts is connected to Redis. */
export async function withHealthPort(
  wiring: Wiring,
  port: string | undefined,
  start: () => Promise<Redis>,
): Promise<void> {
  if (!port) return void (await start());
  const listener = await listen(wiring.environment.HOST, parseSettings(Port, port, "--health-port"));
  wiring.onStop(listener.close);
  const redis = await start();
  listener.serve((_request, response) => void response.writeHead(redis.status === "ready" ? 200 : 503).end());
}
