import type { SpeechOrder } from "@onetake/contracts";
import { z } from "zod";
import { isWithin, soleMatch, type Window } from "../http/history.ts";
import { json, type VendorApi } from "../http/vendor-api.ts";

const Item = z.object({
  history_item_id: z.string(),
  request_id: z.string().nullish(),
  voice_id: z.string().nullish(),
  model_id: z.string().nullish(),
  text: z.string().nullish(),
  date_unix: z.number(),
});
const Page = z.object({ history: z.array(Item), has_more: z.boolean() });

export function findInHistory(
  api: VendorApi,
  { voice, model, text }: SpeechOrder,
  window: Window,
  deadline: number,
): Promise<z.output<typeof Item> | undefined> {
  return soleMatch(async (cursor) => {
    const query = new URLSearchParams({
      voice_id: voice,
      date_after_unix: String(Math.floor(window.from / 1_000)),
      page_size: "1000",
      ...(cursor && { start_after_history_item_id: cursor }),
    });
    const reply = await api.look({
      method: "GET",
      path: `/v1/history?${query.toString()}`,
      deadline,
      read: json(Page),
    });
    if (reply.kind !== "answered") return undefined;
    const { history, has_more } = reply.data;
    return {
      matches: history
        .filter((item) => item.voice_id === voice && item.model_id === model && item.text === text)
        .filter((item) => isWithin(window, item.date_unix * 1_000)),
      next: has_more ? history.at(-1)?.history_item_id : undefined,
    };
  });
}
