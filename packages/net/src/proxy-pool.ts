import { isIP, isIPv6 } from "node:net";
import { type Dispatcher, Pool } from "undici";
import { type AddressGuard, BlockedAddressError, hostOf } from "./address-guard.ts";
import { failureReason, TunnelError } from "./failure-reason.ts";

const TUNNEL_TIMEOUT_MS = 15_000;

/** The connections to a proxy, over which it is asked for tunnels. */
export class ProxyPool extends Pool {
  constructor(
    origin: URL,
    options: Pool.Options,
    private readonly guard?: AddressGuard,
  ) {
    super(origin, { ...options, headersTimeout: TUNNEL_TIMEOUT_MS });
  }

  override async connect(options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
    const path = await this.checked(options.path);
    const tunnel = await super.connect({ ...options, path }).catch((error: Error) => {
      throw new TunnelError(`the proxy could not be used, since ${failureReason(error)}`);
    });
    if (tunnel.statusCode === 200) return tunnel;
    tunnel.socket.on("error", () => undefined).destroy();
    throw new TunnelError(`the proxy refused a tunnel with HTTP ${tunnel.statusCode}`);
  }

  /** The proxy would look a name up by itself, so it is given the very address that the guard has checked. */
  private async checked(hostAndPort: string): Promise<string> {
    const url = new URL(`http://${hostAndPort}`);
    if (!this.guard || this.guard.trusts(url) || isIP(hostOf(url))) return hostAndPort;
    const addresses = await this.guard.addressesToDial(url).catch((error: unknown) => {
      if (error instanceof BlockedAddressError) throw error;
      return [];
    });
    const address = addresses.find((each) => !isIPv6(each)) ?? addresses[0];
    if (!address)
      throw new TunnelError(
        `${url.hostname} was not found in DNS here, so its address cannot be checked; if only the proxy knows it, allow it by name`,
      );
    return `${isIPv6(address) ? `[${address}]` : address}:${url.port || 80}`;
  }
}
