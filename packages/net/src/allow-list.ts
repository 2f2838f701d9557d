import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Network = [address: Address, prefixBits: number];

/** Underscores occur in container names. A last label that starts with a digit is a mistyped IP address. */
const HOST_NAME = /^([\w-]+\.)*[a-z_][\w-]*\.?$/i;

/** Whether this is a host name, an IP address or a CIDR range. */
export function isAllowEntry(entry: string): boolean {
  return parseNetwork(entry) !== undefined || HOST_NAME.test(entry);
}

/** The names and networks that the operator has opened. */
export class AllowList {
  readonly #names = new Set<string>();
  readonly #networks: Network[] = [];

  constructor(entries: readonly string[]) {
    for (const entry of entries) {
      if (!isAllowEntry(entry)) throw new Error(`"${entry}" is not a host name, an IP address or a CIDR range.`);
      const network = parseNetwork(entry);
      if (network) this.#networks.push(network);
      else this.#names.add(canonicalName(entry));
    }
  }

  hasName(host: string): boolean {
    return this.#names.has(canonicalName(host));
  }

  hasAddress(address: Address): boolean {
    return this.#networks.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));
  }
}

function parseNetwork(entry: string): Network | undefined {
  // Node's test is the strict one: ipaddr.js would read "10.1" as 10.0.0.1.
  const family = isIP(entry.replace(/\/\d+$/, ""));
  if (family === 0) return undefined;
  const cidr = entry.includes("/") ? entry : `${entry}/${family === 4 ? 32 : 128}`;
  return ipaddr.isValidCIDR(cidr) ? ipaddr.parseCIDR(cidr) : undefined;
}

function canonicalName(host: string): string {
  return host.toLowerCase().replace(/\.$/, "");
}
