import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector, Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import { type AddressGuard, hostOf } from "./address-guard.ts";
import { ProxyPool } from "./proxy-pool.ts";

/** A late reply may follow minutes of silence, and a NAT or load balancer forgets an idle connection after 60 s. */
const TCP_KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelay: 30_000 };

/** Dials one origin. */
export type Dial = (callback: buildConnector.Callback) => void;

export const CLIENT_OPTIONS = {
  // Few servers or balancers close an idle connection sooner, whatever they announce.
  keepAliveMaxTimeout: 4_000,
  // Each exchange has its own deadline, and undici would cut it short at 300 s.
  headersTimeout: 0,
  bodyTimeout: 0,
} satisfies Pool.Options;

const DIAL_OPTIONS = {
  ...TCP_KEEP_ALIVE,
  // Nothing else interrupts connecting. Giving up on it is free, since nothing has been sent.
  timeout: 10_000,
  // Tries each of a name's addresses, and makes Node ask the lookup hook for all of them.
  autoSelectFamily: true,
};

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|\[::1\])$/;

/** An empty one is not set. */
export interface ProxySettings {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

let proxySettings: ProxySettings | undefined;
const UNGUARDED = {};
const newCache = (): Record<"fresh" | "reusing", WeakMap<object, Dispatcher>> => ({
  fresh: new WeakMap(),
  reusing: new WeakMap(),
});
const direct = newCache();
let proxied = newCache();

/** Holds for every later exchange of this process. */
export function useProxy(settings: ProxySettings): void {
  proxySettings = settings.httpProxy || settings.httpsProxy ? settings : undefined;
  proxied = newCache();
}

export const proxyFor = (url: URL): ProxySettings | undefined =>
  LOOPBACK.test(url.hostname) ? undefined : proxySettings;

/**
 * The dispatcher that all exchanges under this guard share, unless they have reserved a connection. It cannot tell a
 * fresh connection from a stale one, so only a request that is free to repeat may reuse one.
 */
export function dispatcherFor(url: URL, mayReuse: boolean, guard?: AddressGuard): Dispatcher {
  const proxy = proxyFor(url);
  const known = (proxy ? proxied : direct)[mayReuse ? "reusing" : "fresh"];
  const dispatcher = known.get(guard ?? UNGUARDED) ?? newDispatcher(mayReuse, guard, proxy);
  known.set(guard ?? UNGUARDED, dispatcher);
  return dispatcher;
}

function newDispatcher(mayReuse: boolean, guard?: AddressGuard, proxy?: ProxySettings): Dispatcher {
  // A pool that goes through the proxy is given the function that opens its tunnel.
  const factory = (origin: string | URL, { connect }: Pool.Options): Pool =>
    new Pool(origin, {
      ...CLIENT_OPTIONS,
      pipelining: mayReuse ? 1 : 0,
      connect:
        typeof connect === "function"
          ? connect
          : { ...DIAL_OPTIONS, ...(guard && { lookup: lookupHook(guard, origin) }) },
    });
  return proxy ? proxyAgent(proxy, factory, guard) : new Agent({ factory });
}

/** Dials as a dispatcher would, through the proxy's tunnel if there is one, but with no request to send. */
export function dialFor(url: URL): Dial {
  const { origin, host, protocol, port } = url;
  const proxy = proxyFor(url);
  let connector = buildConnector(DIAL_OPTIONS);
  // undici shows its tunnelling function, having applied NO_PROXY, only to the factory of an origin that is asked for.
  const factory = (_origin: string | URL, { connect }: Pool.Options): Dispatcher => {
    if (typeof connect === "function") connector = connect;
    return Object.assign(new Dispatcher(), { dispatch: () => true });
  };
  if (proxy) proxyAgent(proxy, factory).dispatch({ origin, method: "GET", path: "/" }, { onRequestStart() {} });
  return (callback) => connector({ host, hostname: hostOf(url), protocol, port }, callback);
}

function proxyAgent(proxy: ProxySettings, factory: Agent.Options["factory"], guard?: AddressGuard): Dispatcher {
  // Always a tunnel, for plain HTTP too: only then does a failure at the proxy show that nothing was sent.
  const clientFactory = (origin: URL, options: object): Pool => new ProxyPool(origin, options, guard);
  return new EnvHttpProxyAgent({ ...proxy, factory, clientFactory, proxyTunnel: true, proxyTls: TCP_KEEP_ALIVE });
}

/** Made per origin because the guard's answer depends on the port, which Node does not tell the hook. */
function lookupHook(guard: AddressGuard, origin: string | URL): LookupFunction {
  return (_host, _options, callback) => {
    guard.addressesToDial(new URL(origin)).then(
      (addresses) => {
        const found = addresses.map((address) => ({ address, family: isIP(address) }));
        callback(found.length > 0 ? null : Object.assign(new Error("No address"), { code: "ENOTFOUND" }), found);
      },
      (error: Error) => callback(error, []),
    );
  };
}
