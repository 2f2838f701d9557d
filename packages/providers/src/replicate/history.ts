import { isDeepStrictEqual } from "node:util";
import type { ImageOrder } from "@onetake/contracts";
import { z } from "zod";
import { isWithin, soleMatch, type Window } from "../http/history.ts";
import { json, type VendorApi } from "../http/vendor-api.ts";
import { inputOf } from "./model-input.ts";

const Listed = z.object({
  id: z.string(),
  model: z.string().nullish(),
  input: z.unknown().optional(),
  created_at: z.string().transform((time) => Date.parse(time)),
});
const Page = z.object({ results: z.array(Listed), next: z.url().nullish() });

/** The ID of the one prediction that was made from this order. */
export function findPrediction(
  api: VendorApi,
  order: ImageOrder,
  window: Window,
  deadline: number,
): Promise<string | undefined> {
  const model = order.model?.split(":")[0];
  const input = inputOf(order);
  const firstPage = new URLSearchParams({
    created_after: new Date(window.from).toISOString(),
    created_before: new Date(window.to).toISOString(),
  });
  return soleMatch(async (query = `?${firstPage.toString()}`) => {
    const reply = await api.look({ method: "GET", path: `/predictions${query}`, deadline, read: json(Page) });
    if (reply.kind !== "answered") return undefined;
    const { results, next } = reply.data;
    return {
      matches: results
        .filter((listed) => listed.model === model && isDeepStrictEqual(listed.input, input))
        .filter((listed) => isWithin(window, listed.created_at))
        .map(({ id }) => id),
      // Only the link's query is taken, so that the key goes to no other host.
      next: next ? new URL(next).search : undefined,
    };
  });
}
