import { WORKER_ROLES } from "@onetake/worker";
import { serveRole, withHealthPort } from "../wiring/role.ts";
import type { SenderSetup } from "../wiring/sender-process.ts";
import { requireProviderKeys, settingsFrom } from "../wiring/settings.ts";
import { startSender } from "../wiring/worker.ts";

export function sender({ healthPort, child }: { healthPort?: string; child?: boolean }): Promise<void> {
  if (child) return serveParent();
  return serveRole("sender", async (wiring) => {
    requireProviderKeys(wiring.catalogue);
    await withHealthPort(wiring, healthPort, () => startSender(wiring, WORKER_ROLES));
  });
}

/** The sender of an `up` or a `worker`. If that process is killed, this one finishes its calls and ends. */
async function serveParent(): Promise<void> {
  const heard = (wanted: (message: unknown) => boolean): Promise<unknown> =>
    new Promise((resolve) => process.on("message", (message) => wanted(message) && resolve(message)));
  const orphaned = new Promise<void>((resolve) =>
    process.connected ? process.once("disconnect", resolve) : resolve(),
  );
  const [stop, hurry] = [heard((message) => message === "stop"), heard((message) => message === "hurry")];
  const setup = (await Promise.race([heard((message) => typeof message === "object"), orphaned])) as
    SenderSetup | undefined;
  if (!setup) return;

  const { sources, redisUrl, roles } = setup;
  await serveRole(
    "sender",
    async (wiring) => {
      void Promise.race([stop, orphaned]).then(wiring.stop);
      void hurry.then(wiring.hurry);
      await startSender(wiring, roles);
      process.send?.("ready", () => undefined);
    },
    settingsFrom(sources),
    redisUrl,
  ).finally(() => process.channel?.unref());
}
