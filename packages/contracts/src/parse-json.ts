/** Gives `otherwise` if the text is not JSON. */
export function parseJson(text: string, otherwise?: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}

/** For a field that may come as JSON in a string. Anything else is left for its schema to judge. */
export const fromJsonText = (value: unknown): unknown => (typeof value === "string" ? parseJson(value, value) : value);
