import { isDeepStrictEqual } from "node:util";
import type { ImageOrder, Order } from "@onetake/contracts";
import { z } from "zod";
import type { History } from "../../adapter.ts";
import { isWithin, readAllPages } from "../../http/history.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { inputOf } from "./model-input.ts";

const Listed = z.object({
  id: z.string(),
  model: z.string().nullish(),
  version: z.string().nullish(),
  input: z.unknown().optional(),
  created_at: z.string().transform((time) => Date.parse(time)),
});
const Page = z.object({ results: z.array(Listed), next: z.url().nullish() });

const partsOf = ({ model = "" }: Order): (string | undefined)[] => model.split(":");

export const history = (api: VendorApi): History => ({
  // The whole input is listed, so orders that differ anywhere in it cannot be taken for each other.
  likeness: (order) => [partsOf(order)[0], Object.entries(inputOf(order as ImageOrder)).sort()],
  search(order, wanted, deadline) {
    const [model, version] = partsOf(order);
    const input = inputOf(order as ImageOrder);
    const firstPage = new URLSearchParams({
      created_after: new Date(wanted.from).toISOString(),
      created_before: new Date(wanted.to).toISOString(),
    });
    return readAllPages(async (query = `?${firstPage.toString()}`) => {
      const reply = await api.look({ method: "GET", path: `/predictions${query}`, deadline, read: json(Page) });
      if (reply.kind !== "answered") return reply;
      const { results, next } = reply.data;
      return {
        listings: results
          .filter((listed) => listed.model === model && isDeepStrictEqual(listed.input, input))
          .filter((listed) => isWithin(wanted, listed.created_at))
          .map(({ id, created_at, ...listed }) => ({
            id,
            traceId: id,
            madeAt: created_at,
            checkpoint: { taskId: id },
            unseen: version && listed.version !== version ? ["version"] : [],
          })),
        // Only the link's query is taken, so that the key goes to no other host.
        next: next ? new URL(next).search : undefined,
      };
    });
  },
});
