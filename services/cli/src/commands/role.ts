import { parseSettings } from "@onetake/config";
import { AddressGuard } from "@onetake/net";
import { WORKER_ROLES } from "@onetake/worker";
import { z } from "zod";
import { ensurePrograms } from "../local/prerequisites.ts";
import { serveUntilStopped } from "../serve/lifetime.ts";
import { listen } from "../serve/listen.ts";
import { createLogger } from "../serve/logger.ts";
import { startApi, startWorker, type Wiring } from "../serve/roles.ts";
import { readSettings, required, requireProviderKeys } from "../serve/settings.ts";

const Role = z.enum(WORKER_ROLES);
const Port = z.coerce.number().int().min(0).max(65_535);

function serveRole(start: (wiring: Wiring) => Promise<void>): Promise<void> {
  const settings = readSettings();
  const { environment } = settings;
  const redisUrl = required(environment, "REDIS_URL");
  const webhookGuard = new AddressGuard({ allow: environment.ONETAKE_WEBHOOK_ALLOW });
  const log = createLogger(environment);
  return serveUntilStopped(log, (onStop) => start({ ...settings, redisUrl, webhookGuard, log, onStop }));
}

export function api(): Promise<void> {
  return serveRole(async (wiring) => {
    const adminKey = required(wiring.environment, "ONETAKE_ADMIN_KEY");
    const listener = await listen(wiring.environment.HOST, wiring.environment.PORT);
    wiring.onStop(listener.close);
    await startApi(wiring, listener, adminKey);
  });
}

export function worker({ only, healthPort }: { only?: string; healthPort?: string }): Promise<void> {
  const roles = only?.split(",").map((role) => parseSettings(Role, role.trim(), "--only")) ?? WORKER_ROLES;
  return serveRole(async (wiring) => {
    requireProviderKeys(wiring.catalogue);
    await ensurePrograms({ redis: false, install: false });
    const listener =
      healthPort && (await listen(wiring.environment.HOST, parseSettings(Port, healthPort, "--health-port")));
    if (listener) wiring.onStop(listener.close);
    const redis = await startWorker(wiring, roles);
    if (listener)
      listener.serve((_request, response) => void response.writeHead(redis.status === "ready" ? 200 : 503).end());
  });
}
