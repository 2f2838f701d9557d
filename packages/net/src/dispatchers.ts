import { isIP, type LookupFunction } from "node:net";
import { Agent, type Dispatcher, Pool } from "undici";
import type { AddressGuard } from "./address-guard.ts";

/** A late reply may follow minutes of silence, and a NAT or load balancer forgets an idle connection after 60 s. */
const TCP_KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelay: 30_000 };

const POOL_OPTIONS = {
  connect: TCP_KEEP_ALIVE,
  // One connection per call: a stale keep-alive socket looks just like a server that read a paid request and died.
  pipelining: 0,
  // Each exchange has its own deadline, and undici would cut it short at 300 s.
  headersTimeout: 0,
  bodyTimeout: 0,
  // Nothing else interrupts connecting. Giving up on it is free, since nothing has been sent.
  connectTimeout: 10_000,
  // Tries each of a name's addresses, and makes Node ask the lookup hook for all of them.
  autoSelectFamily: true,
} satisfies Pool.Options;

const unguarded = new Agent(POOL_OPTIONS);
const guarded = new WeakMap<AddressGuard, Dispatcher>();

/** The dispatcher that all exchanges under this guard share. */
export function dispatcherFor(guard: AddressGuard | undefined): Dispatcher {
  if (!guard) return unguarded;
  let dispatcher = guarded.get(guard);
  if (!dispatcher) {
    dispatcher = new Agent({
      factory: (origin) =>
        new Pool(origin, { ...POOL_OPTIONS, connect: { ...TCP_KEEP_ALIVE, lookup: lookupHook(guard, origin) } }),
    });
    guarded.set(guard, dispatcher);
  }
  return dispatcher;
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
