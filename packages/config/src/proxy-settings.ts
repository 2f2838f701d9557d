import { parseSettings } from "@onetake/input";
import type { ProxySettings } from "@onetake/net";
import { z } from "zod";
import type { Variables } from "./environment.ts";

/** As curl does, this takes an address with no scheme for an HTTP proxy. The error never quotes it, since it may hold a password. */
const ProxyUrl = z
  .string()
  .transform((address) => (address.includes("://") ? address : `http://${address}`))
  .pipe(
    z.url({ protocol: /^https?$/, error: "must be an http:// or https:// proxy, such as http://proxy.internal:3128" }),
  );

/** Each variable may be in small letters too, and that one wins. */
export function parseProxy(variables: Variables): ProxySettings {
  const read = (name: string): string | undefined => variables[name.toLowerCase()] ?? variables[name];
  const url = (name: string): string => parseSettings(ProxyUrl.optional(), read(name), name) ?? "";
  return { httpProxy: url("HTTP_PROXY"), httpsProxy: url("HTTPS_PROXY"), noProxy: read("NO_PROXY") ?? "" };
}
