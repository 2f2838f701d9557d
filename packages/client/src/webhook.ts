import { WebhookEvent } from "@onetake/contracts";
import { Webhook } from "standardwebhooks";
import { OnetakeError } from "./error.ts";
import { lenient } from "./lenient.ts";

/** Throws unless the tenant's secret signed these very bytes in the last five minutes. */
export function verifyWebhook(
  secret: string,
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
): WebhookEvent {
  if (typeof body !== "string" && !(body instanceof Uint8Array)) {
    throw new TypeError("body must be the text or bytes as received, not parsed JSON; in Express, use express.raw()");
  }
  const webhook = new Webhook(secret);
  const fields = (headers instanceof Headers ? Object.fromEntries(headers) : headers) as Record<string, string>;
  try {
    return lenient(WebhookEvent).parse(webhook.verify(body, fields));
  } catch (error) {
    throw new OnetakeError(`The webhook was refused: ${(error as Error).message}`, { cause: error });
  }
}
