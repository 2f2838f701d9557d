import { ProviderTokens } from "@onetake/access";
import type { Catalogue } from "@onetake/catalogue";
import { type Environment, parseProxy, readVariables } from "@onetake/config";
import { useProxy } from "@onetake/net";
import type { Provider } from "@onetake/providers";
import { createRedis } from "@onetake/redis";
import { reachRedis } from "@onetake/server/local/reach-redis";
import { type Check, outcomes } from "./check.ts";
import { NOT_DESCRIBED, type Target } from "./target.ts";

/** Asks each provider by its free route. A check has its provider's name. */
export async function checkProviders(target: Target, catalogue?: Catalogue): Promise<Check[]> {
  if (!catalogue) {
    return [outcomes("call", "providers").skipped(target.isDescribedHere ? "Waits for the catalogue." : NOT_DESCRIBED)];
  }
  useProxy(parseProxy(readVariables()));
  return Promise.all([...catalogue.providers.values()].map((provider) => checkProvider(provider, target.environment)));
}

async function checkProvider(provider: Provider, environment: Environment): Promise<Check> {
  const { ok, skipped } = outcomes("call", provider.name);
  const { ping, token } = provider.adapter;
  if (provider.keyFault) return skipped("Waits for its key.");
  if (!ping)
    return provider.isLocal ? ok("It runs locally, and has no key.") : skipped("Its entry names no health route.");
  if (!token) return ask(provider);

  // The configured token may have expired. And the reply may bring a successor, without which workers are locked out.
  const place = await reachRedis(environment);
  const redis = createRedis(place.url, "fail").on("error", () => undefined);
  try {
    const isConnected = await redis.connect().then(
      () => true,
      () => false,
    );
    if (!isConnected)
      return skipped("Its token rotates, and the Redis that holds the newest cannot be reached from here.");
    token.store = new ProviderTokens(redis);
    return await ask(provider);
  } finally {
    // QUIT waits for a successor that is being written.
    await redis.quit().catch(() => redis.disconnect());
    await place.release?.();
  }
}

async function ask(provider: Provider): Promise<Check> {
  const { ok, warning, fault } = outcomes("call", provider.name);
  const { apiKeyEnv } = provider.entry;
  const failure = await provider.ping();
  if (provider.isLocal) return failure ? fault(failure.message) : ok("Its program is installed.");
  if (!failure) return ok(apiKeyEnv ? `It answers, and accepts ${apiKeyEnv}.` : "It answers.");
  if (failure.kind === "throttled") return warning(failure.message);
  if (failure.kind === "provider_rejected") {
    return warning(`${failure.message} If it only lacks the free route that was asked, --live can test it.`);
  }
  const isKey = (failure.kind === "provider_auth" || failure.kind === "provider_quota") && apiKeyEnv;
  return fault(`${failure.message} ${isKey ? `The key is in ${apiKeyEnv}.` : "Check its baseUrl, and the network."}`);
}
