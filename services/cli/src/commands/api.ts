import { startApi } from "../serve/api.ts";
import { listen } from "../serve/listen.ts";
import { serveRole } from "../serve/role.ts";
import { required } from "../serve/settings.ts";

export function api(): Promise<void> {
  return serveRole(async (wiring) => {
    const adminKey = required(wiring.environment, "ONETAKE_ADMIN_KEY");
    const listener = await listen(wiring.environment.HOST, wiring.environment.PORT);
    wiring.onStop(listener.close);
    await startApi(wiring, listener, adminKey);
  });
}
