import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { setTimeout } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { type Address, AllowList } from "./allow-list.ts";

interface AddressGuardOptions {
  /** Host names, IP addresses or CIDR ranges that may be called though they are not public. */
  allow: readonly string[];
  /** Allows loopback on every port but this one, which is the service's own. */
  allowLoopbackExceptPort?: number;
  resolve?: (host: string) => Promise<string[]>;
}

/** A submission waits on this lookup, and the dial is checked again, so a slow name gets the benefit of the doubt. */
const DNS_PATIENCE_MS = 1000;

/** All public IPv6 space. ipaddr.js also calls unassigned and IPv4-compatible addresses "unicast". */
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export class BlockedAddressError extends Error {
  override readonly name = "BlockedAddressError";
}

/** Keeps URLs that callers and providers give us away from the operator's own network. */
export class AddressGuard {
  readonly #options: AddressGuardOptions;
  readonly #allowed: AllowList;
  /** Remembered, so that calls to one provider share a guard and hence a dispatcher. */
  readonly #widened = new Map<string, AddressGuard>();
  #endpoints: readonly string[] = [];

  constructor(options: AddressGuardOptions) {
    this.#options = options;
    this.#allowed = new AllowList(options.allow);
  }

  /** Why this URL may not be called, or undefined. A name that does not resolve passes: the dial is checked again. */
  async refusal(url: URL): Promise<string | undefined> {
    const plainRefusal = this.refusalWithoutDns(url);
    if (plainRefusal !== undefined || isIP(hostOf(url)) || this.trusts(url)) return plainRefusal;
    const addresses = await Promise.race([
      this.#resolve(url).catch(() => []),
      setTimeout(DNS_PATIENCE_MS, [], { ref: false }),
    ]);
    return this.#refusalOf(url, addresses);
  }

  /** The same guard with one more host and port allowed: a provider's own. */
  allowing(origin: URL): AddressGuard {
    const endpoint = endpointOf(origin);
    let guard = this.#widened.get(endpoint);
    if (!guard) {
      guard = new AddressGuard(this.#options);
      guard.#endpoints = [...this.#endpoints, endpoint];
      this.#widened.set(endpoint, guard);
    }
    return guard;
  }

  /** What the URL alone rules out. This is the whole check for an IP literal, which is dialled without a lookup. */
  refusalWithoutDns(url: URL): string | undefined {
    if (url.protocol !== "http:" && url.protocol !== "https:") return "Only http and https URLs can be called.";
    if (url.username || url.password) return "A URL with a user name or password in it cannot be called.";
    return isIP(hostOf(url)) ? this.#refusalOf(url, [hostOf(url)]) : undefined;
  }

  /** Resolves a name for dialling. The socket gets the very addresses that were checked, so DNS cannot swap them. */
  async addressesToDial(url: URL): Promise<string[]> {
    const addresses = await this.#resolve(url);
    const refusal = this.#refusalOf(url, addresses);
    if (refusal !== undefined) throw new BlockedAddressError(refusal);
    return addresses;
  }

  async #resolve(url: URL): Promise<string[]> {
    if (this.#options.resolve) return this.#options.resolve(url.hostname);
    return (await lookup(url.hostname, { all: true })).map(({ address }) => address);
  }

  /** Whether the host is allowed by its name, whatever that resolves to. */
  trusts(url: URL): boolean {
    return this.#allowed.hasName(url.hostname) || this.#endpoints.includes(endpointOf(url));
  }

  #refusalOf(url: URL, addresses: readonly string[]): string | undefined {
    if (this.trusts(url)) return undefined;
    for (const address of addresses) {
      const objection = this.#objectionTo(ipaddr.parse(address), portOf(url));
      if (objection === undefined) continue;
      return address === hostOf(url)
        ? `${address} is ${objection}.`
        : `${url.hostname} resolves to ${address}, which is ${objection}.`;
    }
    return undefined;
  }

  #objectionTo(address: Address, port: number): string | undefined {
    if (isPublic(address) || this.#allowed.hasAddress(address)) return undefined;
    const ownPort = this.#options.allowLoopbackExceptPort;
    if (ownPort === undefined || address.range() !== "loopback") return "not a public address";
    return port === ownPort ? `this service's own address on port ${port}` : undefined;
  }
}

function isPublic(address: Address): boolean {
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

function endpointOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}
