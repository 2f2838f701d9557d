/** What a compatible server takes beyond OpenAI's own fields. */
import { type ImageModelEntry, type VoiceEntry } from "@onetake/config";
import type { Medium, Order } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import type { AdapterSetup, Attempt } from "../../adapter.ts";
import { fill, fillHeaders, placeholdersIn } from "../../templates/placeholders.ts";
import { checkTemplate, checkValues, knownPlaceholders } from "../../templates/rules.ts";
import { valuesOf } from "../../templates/values.ts";

/** These hold the caller's words and say what is billed. */
const SET_BY_REQUEST = ["input", "prompt", "n"];

/** OpenAI's own fields, which are sent whether or not a placeholder names them too. */
const ALWAYS_SENT = ["speed", "instructions"];

export class Extras {
  constructor(
    private readonly setup: AdapterSetup,
    readonly headers?: Record<string, string>,
  ) {}

  /** Checks an entry's `extraBody`, and parts its options into OpenAI's own and those that fill placeholders. */
  check<Entry extends VoiceEntry | ImageModelEntry>(
    medium: Medium,
    entry: Entry,
    at: string,
  ): Record<"plain" | "described", Entry> {
    const { extraBody, options } = entry;
    checkTemplate(extraBody, knownPlaceholders(this.setup, [medium], Object.keys(options)), `${at}.extraBody`);
    checkValues(entry, medium, at, { headers: this.headers });
    const taken = SET_BY_REQUEST.find((name) => extraBody && name in extraBody);
    if (taken) throw new SetupError(`${at}.extraBody.${taken} is set by each request; remove it.`);
    const [own, filling] = this.part(options, extraBody);
    return { plain: { ...entry, options: own }, described: { ...entry, options: filling } };
  }

  /** `body` is OpenAI's own, without the order's options. */
  add(
    order: Order,
    attempt: Attempt,
    body: object,
  ): { headers: Record<string, string>; body: Record<string, unknown> } {
    const extraBody = attempt.template?.request;
    if (!extraBody && !this.headers) return { headers: {}, body: { ...order.options, ...body } };
    const values = valuesOf(order, attempt, this.setup.apiKey);
    const [own] = this.part(order.options ?? {}, extraBody);
    return {
      headers: fillHeaders(this.headers, values),
      body: { ...own, ...body, ...(fill(extraBody, values) as object) },
    };
  }

  private part(options: object, extraBody: unknown): [own: Record<string, unknown>, filling: Record<string, unknown>] {
    const used = placeholdersIn([extraBody, this.headers]).filter((name) => !ALWAYS_SENT.includes(name));
    const those = (isUsed: boolean): Record<string, unknown> =>
      Object.fromEntries(Object.entries(options).filter(([name]) => used.includes(name) === isUsed));
    return [those(false), those(true)];
  }
}
