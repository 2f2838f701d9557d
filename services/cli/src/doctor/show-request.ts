import { type Catalogue, choices } from "@onetake/catalogue";
import type { Order } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { readSettings } from "@onetake/server/wiring/settings";

/** What a call of this voice or image model would send, by this folder's catalogue. The service need not run. */
export async function showRequest(id: string): Promise<string> {
  const { catalogue } = readSettings();
  const order = sampleOrder(catalogue, id);
  const shown = await catalogue.providers
    .get(order.provider)
    ?.show(order, catalogue.templates.get(order.template ?? ""));
  return shown ?? "";
}

function sampleOrder({ voices, imageModels }: Catalogue, id: string): Order {
  const entry = voices.get(id) ?? imageModels.get(id);
  if (!entry)
    throw new SetupError(
      `--show names no voice or image model here; ${choices([...voices.keys(), ...imageModels.keys()])}.`,
    );
  const { provider, model, options, rules } = entry;
  const common = { provider, model, options, template: rules.template?.digest };
  return "voice" in entry
    ? {
        ...common,
        medium: "tts",
        voice: entry.voice,
        voiceVersion: entry.version,
        text: "Hello. 你好。",
        format: "wav",
      }
    : { ...common, medium: "image", prompt: "A red circle", ...entry.defaultSize, count: 1 };
}
