import { createApp } from "@onetake/api";
import type { Ledger } from "@onetake/ledger";
import { VERSION } from "../version.ts";
import type { Listener } from "./listen.ts";
import { openState, type Wiring } from "./state.ts";

export async function startApi(wiring: Wiring, listener: Listener, adminKey: string): Promise<Ledger> {
  const { environment, catalogue, webhookGuard, log, onStop } = wiring;
  const { ledger, queues, storage } = await openState(wiring, "fail");
  const watcher = ledger.watch();
  onStop(() => {
    watcher.close();
    return listener.close();
  });
  const publicUrl = environment.ONETAKE_PUBLIC_URL;
  listener.serve(
    createApp({
      ledger,
      watcher,
      queues,
      catalogue,
      storage,
      webhookGuard,
      log,
      adminKey,
      publicUrl,
      version: VERSION,
      stopping: wiring.stopping,
    }),
  );
  log.info({ url: listener.url }, "api is ready");
  return ledger;
}
