/** Fetches an RSS or Atom feed, and gives its items as plain text. */
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { LIMITS } from "@onetake/contracts";
import { AddressGuard, download } from "@onetake/net";
import { type Item, itemsOf } from "./feed-items.ts";

const FETCH_MS = 8_000;

/** A declaration that can be read a byte at a time is not in UTF-16, whatever it says. */
const DECLARED_ENCODING = /<\?xml\s[^>]*encoding\s*=\s*["']\s*(?!utf-16)([\w-]+)/i;

/** Throws an error whose message an agent may see, and which therefore never names the address. */
export async function readFeed(address: string): Promise<Item[]> {
  const url = new URL(address);
  // The operator chose this address. A redirect to a private one is the feed's choice, and is refused.
  const guard = new AddressGuard({ allow: [] }).allowing(url);
  const reply = await download({ url, guard, deadline: Date.now() + FETCH_MS, maxBytes: LIMITS.sourceBytes });
  if (reply.kind !== "answered")
    throw new Error(reply.kind === "never_sent" ? "It could not be reached." : `It was not fetched: ${reply.reason}.`);
  if (reply.status !== 200) throw new Error(`It answered HTTP ${reply.status}.`);
  const declared = DECLARED_ENCODING.exec(reply.body.toString("latin1", 0, 1_024))?.[1];
  const charset = declared ?? /charset\s*=\s*["']?([\w-]+)/i.exec(reply.headers["content-type"] ?? "")?.[1];
  try {
    return itemsOf(legacyHookDecode(reply.body, charset ?? "utf-8"), reply.url ?? url);
  } catch {
    throw new Error("It is not an RSS or Atom feed that can be read.");
  }
}
