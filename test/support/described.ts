/** The simulator's OpenAI speech, as a provider of type `http` describes it. `mark` makes another template of it. */
export const describedOpenAi = ({ baseUrl, apiKeyEnv }, mark: unknown = 1) => ({
  type: "http",
  baseUrl,
  apiKeyEnv,
  headers: { Authorization: "Bearer {{apiKey}}" },
  health: "/models",
  errors: [
    { field: "error.code", equals: ["insufficient_quota", "credit_balance_exhausted"], kind: "provider_quota" },
    { field: "error.code", equals: ["moderation_blocked", "content_policy_violation"], kind: "content_refused" },
    { status: 503, field: "error.code", equals: "server_is_overloaded", kind: "overloaded" },
  ],
  speech: {
    path: "/audio/speech",
    json: { model: "{{model}}", voice: "{{voice}}", input: "{{text}}", response_format: "{{format}}", mark },
  },
});
