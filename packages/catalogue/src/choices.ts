const MAX_LISTED = 20;

/** The end of a refusal: the names that would pass. */
export function choices(names: string[]): string {
  if (names.length === 0) return "the catalogue offers none";
  const rest = names.length > MAX_LISTED ? `, or another in GET /v1/models` : "";
  return `use ${names.length > 1 ? "one of " : ""}${names.slice(0, MAX_LISTED).join(", ")}${rest}`;
}
