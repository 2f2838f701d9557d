import type { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";

/** Stored receipts hold links, so both sides give the same address. Nothing connects to it. */
export const PUBLIC_URL = "https://onetake.example";

/** The providers of the stored jobs. Their audio is short and coarse, to keep the data small. */
export function openAccounts(simulator: Awaited<ReturnType<typeof startSimulator>>) {
  const accounts = {
    studio: simulator.account("openai", { name: "studio", sampleRate: 8_000, secondsPerChar: 0 }),
    poster: simulator.account("minimax", { name: "poster" }),
    tasks: simulator.account("replicate", { name: "tasks" }),
  };
  return { accounts, ...catalogueOf(accounts) };
}
