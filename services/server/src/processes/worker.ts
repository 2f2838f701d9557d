import { parseSettings } from "@onetake/input";
import { WORKER_ROLES } from "@onetake/worker";
import { z } from "zod";
import { ensurePrograms } from "../local/prerequisites.ts";
import { serveRole, withHealthPort } from "../wiring/role.ts";
import { requireProviderKeys } from "../wiring/settings.ts";
import { startWorker } from "../wiring/worker.ts";

const Role = z.enum(WORKER_ROLES);

export function worker({
  only,
  healthPort,
  sender,
}: {
  only?: string;
  healthPort?: string;
  sender: boolean;
}): Promise<void> {
  const roles = only?.split(",").map((role) => parseSettings(Role, role.trim(), "--only")) ?? WORKER_ROLES;
  return serveRole("worker", async (wiring) => {
    requireProviderKeys(wiring.catalogue);
    await ensurePrograms({ redis: false, install: false });
    await withHealthPort(wiring, healthPort, () => startWorker(wiring, roles, { sender }));
  });
}
