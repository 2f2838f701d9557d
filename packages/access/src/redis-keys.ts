/** Users' names are encoded, so that a colon in one cannot reach into another key. */
const encoded = encodeURIComponent;

/** All that this package keeps in Redis. */
export const KEYS = {
  /** Hash of a caller key's settings, under the key's SHA-256. */
  apiKey: (hash: string) => `onetake:key:${hash}`,
  /** Hash from a caller key's ID to its SHA-256. */
  apiKeyHashes: "onetake:keys",
  /** For each of a tenant's settings, a hash from tenant to its value. */
  tenantSettings: {
    budget: "onetake:tenant-budgets",
    customerBudget: "onetake:tenant-customer-budgets",
    webhookUrl: "onetake:tenant-webhook-urls",
  },
  /** Hash from `<customer>\t<setting>` to its value, for the settings that are not the usual ones. */
  customerSettings: (tenant: string) => `onetake:customer-settings:${encoded(tenant)}`,
  /** Set of the kinds and providers that are off. */
  switchedOff: "onetake:switched-off",
  /** Sorted set of the console sessions that were signed out, by when they would have expired. */
  endedSessions: "onetake:ended-sessions",
  /** List of signing secrets, newest first. */
  webhookSecrets: (tenant: string) => `onetake:webhook-secrets:${encoded(tenant)}`,
  /** Hash from the SHA-256 of a provider's configured token to the token that has replaced it. */
  providerTokens: "onetake:provider-tokens",
} as const;
