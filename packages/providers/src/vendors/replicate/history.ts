import { isDeepStrictEqual } from "node:util";
import type { ImageOrder, Order } from "@onetake/contracts";
import { z } from "zod";
import type { History } from "../../adapter.ts";
import { isWithin, readAllPages } from "../../http/history.ts";
import { referenceInput } from "../../http/references.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { inputOf } from "./model-input.ts";

const Listed = z.object({
  id: z.string(),
  model: z.string().nullish(),
  version: z.string().nullish(),
  input: z.record(z.string(), z.unknown()).catch({}),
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
    // An upload's link does not say which picture it was, so a match with references is only offered to the admin.
    const { references = [], referenceFields } = order as ImageOrder;
    const pictureFields = Object.keys(referenceInput(referenceFields, references));
    const isAlike = (listed: Record<string, unknown>): boolean =>
      pictureFields.every((name) => name in listed) &&
      isDeepStrictEqual(
        Object.fromEntries(Object.entries(listed).filter(([name]) => !pictureFields.includes(name))),
        input,
      );
    const firstPage = new URLSearchParams({
      created_after: new Date(wanted.from).toISOString(),
      created_before: new Date(wanted.to).toISOString(),
    });
    return readAllPages(async (query = `?${firstPage.toString()}`) => {
      const reply = await api.look(`/predictions${query}`, deadline, json(Page));
      if (reply.kind !== "answered") return reply;
      const { results, next } = reply.data;
      return {
        listings: results
          .filter((listed) => listed.model === model && isAlike(listed.input))
          .filter((listed) => isWithin(wanted, listed.created_at))
          .map(({ id, created_at, ...listed }) => ({
            id,
            traceId: id,
            madeAt: created_at,
            checkpoint: { taskId: id },
            unseen: [...(version && listed.version !== version ? ["version"] : []), ...pictureFields],
          })),
        // Only the link's query is taken, so that the key goes to no other host.
        next: next ? new URL(next).search : undefined,
      };
    });
  },
});
