import { parseDocument, visit, type visitor } from "yaml";
import { SetupError } from "./setup-error.ts";

/** Only around a key do these marks break a file. Comments and Chinese descriptions are full of them. */
const ODD_KEY = /^[ \t]*[^\s:#：]*(?::?[\u00a0\u3000]|：)/m;

/** `adjust` may change the values as they were typed, before they become numbers and the like. */
export function parseYaml(text: string, adjust: visitor = {}): unknown {
  const yaml = text.replace(/\r(?!\n)/g, "\n");
  try {
    const document = parseDocument(yaml, { merge: true, logLevel: "error" });
    if (document.errors[0]) throw document.errors[0];
    visit(document, adjust);
    return document.toJS();
  } catch (error) {
    // Only the first line: the rest quotes the file, where someone may have pasted a key.
    const cause = (error as Error).message.replace(/:?\n.*/s, "");
    const oddSpace = ODD_KEY.test(yaml)
      ? " The file has a full-width colon or a special space; YAML needs plain ones."
      : "";
    const line = yaml.split("\n")[Number(/at line (\d+)/.exec(cause)?.[1]) - 1] ?? "";
    const quotes = line.includes("{{")
      ? ' Put a value that has a placeholder in quotes, as in "Bearer {{apiKey}}".'
      : "";
    throw new SetupError(`${cause}.${oddSpace}${quotes}`);
  }
}
