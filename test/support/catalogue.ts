import type { startSimulator } from "../simulator/index.ts";

export type Account = ReturnType<Awaited<ReturnType<typeof startSimulator>>["account"]>;

/** A catalogue in which each name is a provider, its voice and its image model. Settings are added to the provider. */
export function catalogueOf(entries: Record<string, Account | [Account, settings: object]>, rest: object = {}) {
  const catalogue = { providers: {}, voices: {}, imageModels: {}, ...rest };
  const variables: Record<string, string> = {};
  for (const [name, entry] of Object.entries(entries)) {
    const [account, settings] = Array.isArray(entry) ? entry : [entry, {}];
    catalogue.providers[name] = { ...account.provider, ...settings };
    if (account.voice) catalogue.voices[name] = { ...account.voice, provider: name };
    if (account.imageModel) catalogue.imageModels[name] = { ...account.imageModel, provider: name };
    Object.assign(variables, account.variables);
  }
  return { catalogue, variables };
}
