import type { Order, SpeechOrder } from "@onetake/contracts";
import { z } from "zod";
import type { History, Listing } from "../../adapter.ts";
import { isWithin, readAllPages } from "../../http/history.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";

const Item = z.object({
  history_item_id: z.string(),
  request_id: z.string().nullish(),
  voice_id: z.string().nullish(),
  model_id: z.string().nullish(),
  text: z.string().nullish(),
  date_unix: z.number(),
  settings: z.record(z.string(), z.unknown()).nullish().catch(undefined),
});
type Item = z.output<typeof Item>;
const Page = z.object({ history: z.array(Item), has_more: z.boolean() });

const USUAL_SETTINGS = { stability: 0.5, similarity_boost: 0.75, style: 0, use_speaker_boost: true, speed: 1 };

const differs = ({ options = {} }: Order, { settings }: Item): boolean =>
  Object.entries(options).some(([name, value]) => (settings?.[name] ?? value) !== value);

function unseenSettings({ options = {} }: Order, { settings }: Item): string[] {
  const unseen = Object.keys(options).filter((name) => (settings?.[name] ?? undefined) === undefined);
  // What an order leaves out comes from the voice's stored settings, which we cannot see. Any but the usual may be another's wish.
  const unusual = Object.entries(USUAL_SETTINGS).filter(
    ([name, usual]) => !(name in options) && (settings?.[name] ?? usual) !== usual,
  );
  return [...unseen, ...unusual.map(([name]) => name)];
}

export function history(api: VendorApi, baseUrl: string, defaultModel: string): History {
  const listed = (order: Order): Pick<Item, "model_id"> & { voice_id: string; text: string } => {
    const { voice, model = defaultModel, text } = order as SpeechOrder;
    return { voice_id: voice, model_id: model, text };
  };
  const toListing = (order: Order, item: Item): Listing => ({
    id: item.history_item_id,
    traceId: item.request_id ?? undefined,
    madeAt: item.date_unix * 1_000,
    checkpoint: { urls: [`${baseUrl}/v1/history/${encodeURIComponent(item.history_item_id)}/audio`] },
    unseen: unseenSettings(order, item),
  });

  return {
    likeness: listed,
    search(order, wanted, deadline) {
      const { voice_id, model_id, text } = listed(order);
      const isAlike = (item: Item): boolean =>
        item.voice_id === voice_id &&
        item.model_id === model_id &&
        item.text === text &&
        isWithin(wanted, item.date_unix * 1_000) &&
        !differs(order, item);
      return readAllPages(async (cursor) => {
        const query = new URLSearchParams({
          voice_id,
          date_after_unix: String(Math.floor(wanted.from / 1_000)),
          date_before_unix: String(Math.ceil(wanted.to / 1_000) + 1),
          page_size: "1000",
          ...(cursor && { start_after_history_item_id: cursor }),
        });
        const path = `/v1/history?${query.toString()}`;
        const reply = await api.look(path, deadline, json(Page));
        if (reply.kind !== "answered") return reply;
        const { history: items, has_more } = reply.data;
        return {
          listings: items
            .filter((item) => (wanted.traceId && item.request_id === wanted.traceId) || isAlike(item))
            .map((item) => toListing(order, item)),
          next: has_more ? items.at(-1)?.history_item_id : undefined,
        };
      });
    },
  };
}
