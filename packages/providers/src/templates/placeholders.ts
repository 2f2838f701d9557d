/** Fills the `{{name}}` placeholders of what a catalogue describes. A value is put in once, and never read again. */
import { SetupError } from "@onetake/input";

const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;
const LONE_PLACEHOLDER = /^\{\{\s*([^{}]*?)\s*\}\}$/;

/** A brace is missing, or a variable is named as a shell would name it. */
const HALF_TYPED = /\{\{\s*\w+\s*\}(?!\})|(?<!\{)\{\w+\}\}|^(?:\w+ )?\$\{\w+\}$/;

/** Gives undefined for a placeholder that has no value. */
export type Values = (name: string) => unknown;

/** A voice's sample or a reference. Wherever it cannot be a file, it is base64. */
export class Attachment {
  constructor(
    readonly bytes: Buffer,
    readonly mediaType: string,
    readonly name: string,
  ) {}

  get dataUrl(): string {
    return `data:${this.mediaType};base64,${this.toJSON()}`;
  }

  toJSON(): string {
    return this.bytes.toString("base64");
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function placeholdersIn(template: unknown): string[] {
  if (typeof template === "string") return Array.from(template.matchAll(PLACEHOLDER), ([, name = ""]) => name);
  return typeof template === "object" ? Object.values(template ?? {}).flatMap(placeholdersIn) : [];
}

/** Those that stand among other text, and so cannot be left out. */
export function embeddedIn(template: unknown): string[] {
  if (typeof template === "string") return isLonePlaceholder(template) ? [] : placeholdersIn(template);
  return typeof template === "object" ? Object.values(template ?? {}).flatMap(embeddedIn) : [];
}

export const isLonePlaceholder = (text: string): boolean => LONE_PLACEHOLDER.test(text);

/** Throws unless each placeholder is one of `known`. `at` is the path that leads to `template`. */
export function checkPlaceholders(template: unknown, known: readonly string[], at: string): void {
  if (typeof template === "object") {
    for (const [key, value] of Object.entries(template ?? {})) {
      // YAML reads a bare {{text}} as an object inside an object.
      if (key.startsWith("{"))
        throw new SetupError(`${at} has a placeholder as a key, or with no quotes. Write it as in text: "{{text}}".`);
      checkPlaceholders(value, known, `${at}.${key}`);
    }
    return;
  }
  const [slip] = (typeof template === "string" && HALF_TYPED.exec(template)) || [];
  if (slip)
    throw new SetupError(`${at} has ${slip}, which is no placeholder. Write one as {{name}}, and a key as {{apiKey}}.`);
  const unknown = placeholdersIn(template).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new SetupError(`${at} has {{${unknown}}}, which is not known there. Use ${[...new Set(known)].join(", ")}.`);
}

export function textOf(value: unknown): string {
  if (value instanceof Attachment) return value.toJSON();
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

export const fillText = (template: string, values: Values, escape = (text: string): string => text): string =>
  template.replace(PLACEHOLDER, (_, name: string) => escape(textOf(values(name))));

/** A lone placeholder keeps its value's type. One with no value is left out, and so is a list or an object that this empties. */
export function fill(template: unknown, values: Values): unknown {
  if (typeof template === "string") {
    const [, name] = LONE_PLACEHOLDER.exec(template) ?? [];
    return name === undefined ? fillText(template, values) : values(name);
  }
  if (typeof template !== "object" || template === null) return template;
  const entries = Object.entries(template).map(([key, value]) => [key, fill(value, values)] as const);
  const kept = entries.filter(([, value]) => value !== undefined);
  if (kept.length === 0 && entries.length > 0) return undefined;
  return Array.isArray(template) ? kept.map(([, value]) => value) : Object.fromEntries(kept);
}

/** For headers. One is left out if any of its placeholders has no value. */
export function fillHeaders(headers: Record<string, string> = {}, values: Values): Record<string, string> {
  const whole = Object.entries(headers).filter(([, text]) => hasAllValues(text, values));
  return Object.fromEntries(whole.map(([name, text]) => [name.toLowerCase(), fillText(text, values)]));
}

export const hasAllValues = (text: string, values: Values): boolean =>
  placeholdersIn(text).every((name) => values(name) !== undefined);

const XML_ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

/** A parser would change tabs and line ends that are not escaped. */
export const escapeXml = (text: string): string =>
  text.replace(/[&<>"'\t\n\r\u0085\u2028]/g, (char) => XML_ENTITIES[char] ?? `&#${char.charCodeAt(0)};`);
