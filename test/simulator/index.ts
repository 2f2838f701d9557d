import { serveOnLoopback } from "@onetake/testing/loopback";
import { Account, AccountOptions } from "./account.ts";
import { control } from "./control.ts";
import { page } from "./protocol.ts";
import { comfyui } from "./protocols/comfyui.ts";
import { dashscope } from "./protocols/dashscope.ts";
import { elevenlabs } from "./protocols/elevenlabs.ts";
import { fal } from "./protocols/fal.ts";
import { gemini } from "./protocols/gemini.ts";
import { microi } from "./protocols/microi.ts";
import { minimax } from "./protocols/minimax.ts";
import { openai } from "./protocols/openai.ts";
import { replicate } from "./protocols/replicate.ts";
import { vbox } from "./protocols/vbox.ts";
import { send, serveAccount } from "./serve-account.ts";

export type { Account, AccountOptions };
export type { Fault, Step } from "./faults.ts";

const PROTOCOLS = { minimax, openai, elevenlabs, replicate, microi, vbox, dashscope, gemini, fal, comfyui };
export type ProviderType = keyof typeof PROTOCOLS;
export const PROVIDER_TYPES = Object.keys(PROTOCOLS) as ProviderType[];

/** One server on loopback that plays every provider, and counts what each would bill. */
export async function startSimulator({ port }: { port?: number } = {}) {
  const accounts = new Map<string, Account>();

  const server = await serveOnLoopback(async (request, response) => {
    try {
      const [, name = "", rest = ""] = /^\/([^/?]*)(.*)$/.exec(request.url ?? "") ?? [];
      const url = new URL(server.url + rest);
      const account = accounts.get(name);
      if (account) await serveAccount(account, url, request, response);
      else send(response, name === "control" ? control(accounts, request, url) : page(404, "Not Found"));
    } catch (error) {
      console.error("The simulator itself failed:", error);
      response.destroy();
    }
  }, port);

  return {
    url: server.url,
    stop: server.stop,
    account(type: ProviderType, options: AccountOptions = {}) {
      const { name = `${type}-${accounts.size + 1}` } = options;
      if (!/^[\w.-]+$/.test(name) || name === "control" || accounts.has(name)) {
        throw new Error(`An account needs a name of its own, in letters, digits, _ . and -, not "${name}"`);
      }
      const account = new Account(type, PROTOCOLS[type], server.url, { ...options, name });
      accounts.set(name, account);
      return account;
    },
  };
}
