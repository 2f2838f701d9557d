import type { Access } from "@onetake/access";
import { createApp } from "@onetake/api";
import { VERSION } from "../version.ts";
import type { Listener } from "./listen.ts";
import { openState } from "./state.ts";
import type { Wiring } from "./wiring.ts";

export async function startApi(wiring: Wiring, listener: Listener, adminKey: string): Promise<Access> {
  const { environment, catalogue, webhookGuard, log, onStop } = wiring;
  const { redis, ...state } = await openState(wiring, "fail");
  const watcher = state.ledger.watch();
  onStop(() => {
    watcher.close();
    return listener.close();
  });
  const publicUrl = environment.ONETAKE_PUBLIC_URL;
  listener.serve(
    createApp({
      ...state,
      watcher,
      catalogue,
      webhookGuard,
      log,
      adminKey,
      publicUrl,
      hasOpenLists: environment.ONETAKE_OPEN_LISTS,
      version: VERSION,
      stopping: wiring.stopping,
    }),
  );
  log.info({ url: listener.url }, "api is ready");
  return state.access;
}
