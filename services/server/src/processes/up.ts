import { type Access, generateKey } from "@onetake/access";
import { AddressGuard } from "@onetake/net";
import { WORKER_ROLES } from "@onetake/worker";
import { readNote, writeNote } from "../local/data-folder.ts";
import { lockDataFolder } from "../local/folder-lock.ts";
import { startOwnRedis } from "../local/own-redis.ts";
import { ensurePrograms } from "../local/prerequisites.ts";
import { keepPurging } from "../local/purge-log.ts";
import { startApi } from "../wiring/api.ts";
import { serveUntilStopped } from "../wiring/lifetime.ts";
import { listen } from "../wiring/listen.ts";
import { createLogger } from "../wiring/logger.ts";
import { readSettings, requireProviderKeys } from "../wiring/settings.ts";
import { welcome } from "../wiring/welcome.ts";
import type { Wiring } from "../wiring/wiring.ts";
import { startWorker } from "../wiring/worker.ts";

const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/;

export async function up({ install = false }: { install?: boolean }): Promise<void> {
  const settings = readSettings();
  const { environment, catalogue } = settings;
  const { HOST, PORT, ONETAKE_DATA_DIR: dataDir, ONETAKE_ADMIN_KEY } = environment;
  requireProviderKeys(catalogue);
  const log = createLogger(environment);
  await ensurePrograms({ redis: !environment.REDIS_URL, install });

  await serveUntilStopped(log, async (lifetime) => {
    const { onStop } = lifetime;
    const lock = await lockDataFolder(dataDir);
    onStop(() => lock.release());
    const listener = await listen(HOST, PORT);
    onStop(listener.close);
    let redisUrl = environment.REDIS_URL;
    if (!redisUrl) {
      const redis = await startOwnRedis(dataDir, log);
      onStop(() => redis.stop());
      onStop(keepPurging(redis.url, log));
      redisUrl = redis.url;
    }

    // When only this machine can call us, its other ports are the caller's own, and a local receiver should just work.
    const isPrivate = LOOPBACK.test(HOST) && !environment.ONETAKE_PUBLIC_URL;
    const webhookGuard = new AddressGuard({
      allow: environment.ONETAKE_WEBHOOK_ALLOW,
      allowLoopbackExceptPort: isPrivate ? listener.port : undefined,
    });
    const wiring: Wiring = { ...settings, ...lifetime, role: "up", redisUrl, webhookGuard, log };
    const adminKey =
      ONETAKE_ADMIN_KEY ?? readNote(dataDir, "admin-key") ?? writeNote(dataDir, "admin-key", generateKey("ota"));
    await ensureCallerKey(await startApi(wiring, listener, adminKey), dataDir);
    await startWorker(wiring, WORKER_ROLES);
    writeNote(dataDir, "url", listener.url);
    console.log(welcome(listener.url, dataDir, catalogue, !ONETAKE_ADMIN_KEY));
  });
}

/** Replaces a kept key that was revoked, or that this Redis does not know. */
async function ensureCallerKey({ keys, findCaller }: Access, dataDir: string): Promise<void> {
  const kept = readNote(dataDir, "caller-key");
  const known = kept && (await findCaller(kept));
  if (known && !known.revokedAt) return;
  writeNote(dataDir, "caller-key", (await keys.create({ tenant: "default", name: "First key" })).key);
}
