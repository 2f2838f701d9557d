import { startApi } from "../wiring/api.ts";
import { listen } from "../wiring/listen.ts";
import { serveRole } from "../wiring/role.ts";
import { required } from "../wiring/settings.ts";

export function api(): Promise<void> {
  return serveRole("api", async (wiring) => {
    const adminKey = required(wiring.environment, "ONETAKE_ADMIN_KEY");
    const listener = await listen(wiring.environment.HOST, wiring.environment.PORT);
    wiring.onStop(listener.close);
    await startApi(wiring, listener, adminKey);
  });
}
