import type { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";

/** Stored receipts hold links, so both sides give the same address. Nothing connects to it. */
export const PUBLIC_URL = "https://onetake.example";

/** The providers of the stored jobs. Their audio is coarse, to keep the data small. */
export function openAccounts(simulator: Awaited<ReturnType<typeof startSimulator>>) {
  const accounts = {
    studio: simulator.account("openai", { name: "studio" }),
    poster: simulator.account("minimax", { name: "poster" }),
    tasks: simulator.account("replicate", { name: "tasks" }),
  };
  return { accounts, ...catalogueOf(accounts) };
}

/** The providers and the channel of a creator's data. `studio` is the first voice, and `main` falls back to `spare`. */
export function openCreatorAccounts(simulator: Awaited<ReturnType<typeof startSimulator>>) {
  const coarse = { sampleRate: 8_000 };
  const accounts = {
    studio: simulator.account("openai", { name: "studio", ...coarse }),
    reader: simulator.account("openai", { name: "reader", ...coarse }),
    main: simulator.account("openai", { name: "main", ...coarse }),
    spare: simulator.account("minimax", { name: "spare", ...coarse }),
  };
  const show = {
    type: "podcast",
    tenant: "书店",
    title: "夜话",
    description: "关于夜晚",
    language: "zh",
    category: "Arts",
    ownerEmail: "owner@example.com",
  };
  const { catalogue, variables } = catalogueOf(accounts, { channels: { show } });
  catalogue.voices["reader"].voice = "nova";
  catalogue.voices["main"].fallback = "spare";
  return { accounts, catalogue, variables };
}
