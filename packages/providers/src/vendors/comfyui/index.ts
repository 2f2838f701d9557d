import { hash } from "node:crypto";
import { extname } from "node:path";
import type { ImageModelEntry, VoiceEntry } from "@onetake/config";
import type { Failure, Medium, Order } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { withoutMetadata } from "@onetake/media";
import { z } from "zod";
import type { Adapter, AdapterSetup, Attempt, Outcome, Generation, Vendor } from "../../adapter.ts";
import { failure } from "../../http/failure-kinds.ts";
import { bearer, decompressReply, json, VendorApi } from "../../http/vendor-api.ts";
import {
  Attachment,
  checkPlaceholders,
  fill,
  fillHeaders,
  placeholdersIn,
  type Values,
} from "../../templates/placeholders.ts";
import {
  checkTemplate,
  describedModel,
  describedVoice,
  Headers,
  knownPlaceholders,
  requireWords,
} from "../../templates/rules.ts";
import { keyAlone, valuesOf, withSeed } from "../../templates/values.ts";
import { vendorError } from "./errors.ts";
import { findPrompt, poll, pollPrompt, promptIdOf } from "./prompts.ts";
import { COMFYUI_STARTER } from "./starter.ts";
import { checkSavers, readWorkflow } from "./workflow.ts";

const Settings = z.strictObject({ headers: Headers.optional().describe("For a proxy in front of the server") });
const Options = z.looseObject({ workflow: z.string().min(1) });

const Queued = z.object({ prompt_id: z.string().min(1) });
const Uploaded = z.object({ name: z.string().min(1) });

/** Equal files get one name, so the server keeps each once. */
const uploadNameOf = ({ bytes, name }: Attachment): string =>
  `onetake-${hash("sha256", bytes).slice(0, 32)}${extname(name)}`;

/** Gives the name under which the server has the file, which may not be the one that we asked for. */
async function upload(api: VendorApi, file: Attachment, deadline: number): Promise<string | Failure> {
  const body = new FormData();
  body.append("image", new Blob([file.bytes], { type: file.mediaType }), uploadNameOf(file));
  const reply = await api.askFree("/upload/image", deadline, json(Uploaded), body);
  return reply.kind === "answered" ? reply.data.name : reply;
}

/** ComfyUI would run a repeated ID again, so an attempt that follows a lost reply looks for the earlier one first. */
async function findEarlier(api: VendorApi, { medium }: Order, attempt: Attempt): Promise<Outcome | undefined> {
  const id = promptIdOf(attempt.idempotencyKey);
  const found = await findPrompt(api, id, attempt.deadline);
  if (typeof found === "object" && "kind" in found) return { ...found, kind: "unknown", cause: "connection_lost" };
  if (found !== "absent") return pollPrompt(medium, id);
  const evidence = "A reply was lost, and it does not know the prompt. It may have been restarted since.";
  return attempt.isPriced ? failure("ComfyUI", "unknown", evidence, "connection_lost") : undefined;
}

function generationOf(api: VendorApi, apiKey?: string): Generation<Order> {
  async function submit(order: Order, attempt: Attempt): Promise<Outcome> {
    const graph = attempt.template?.request;
    const given = withSeed(valuesOf(order, attempt, apiKey), attempt);
    const uploads = new Map<string, string>();
    for (const name of new Set(placeholdersIn(graph))) {
      const file = given(name);
      if (!(file instanceof Attachment)) continue;
      const uploaded = attempt.isDryRun ? uploadNameOf(file) : await upload(api, file, attempt.deadline);
      if (typeof uploaded !== "string") return uploaded;
      uploads.set(name, uploaded);
    }
    const values: Values = (name) => uploads.get(name) ?? given(name);
    const body = { prompt_id: promptIdOf(attempt.idempotencyKey), prompt: fill(graph, values) };
    const { send, read } = api.purchase(json(Queued), {
      request: () => ({ path: "/prompt", body }),
      // A server from before July 2025 chooses an ID of its own.
      outcome: ({ data }) => pollPrompt(order.medium, data.prompt_id),
    });
    const sent = await send(order, attempt);
    return sent.kind === "replied" ? read(await decompressReply(sent.reply)) : sent;
  }
  return {
    async send(order, attempt) {
      const outcome = (attempt.isInDoubt && (await findEarlier(api, order, attempt))) || (await submit(order, attempt));
      // By this ID, a later check can still find the result.
      return outcome.kind === "unknown" ? { ...outcome, traceId: promptIdOf(attempt.idempotencyKey) } : outcome;
    },
  };
}

function open(setup: AdapterSetup): Adapter {
  const { baseUrl, apiKey, folder, at } = setup;
  const { headers: given } = parseSettings(Settings, setup.settings, at);
  checkTemplate(given, knownPlaceholders(setup, [], ["apiKey"]), `${at}.headers`);
  const headers = (): Record<string, string> => ({
    ...(!placeholdersIn(given).includes("apiKey") && bearer(apiKey)),
    ...fillHeaders(given, keyAlone(apiKey)),
  });
  const api = new VendorApi(baseUrl, { name: "ComfyUI", headers, vendorError });

  function describe<Entry extends VoiceEntry | ImageModelEntry>(
    medium: Medium,
    entry: Entry,
    at: string,
  ): [Entry, object] {
    const { workflow, ...options } = parseSettings(Options, entry.options, `${at}.options`);
    const place = `${at}.options.workflow (${workflow})`;
    const graph = readWorkflow(workflow, folder, place);
    // The server writes the graph into each file that it saves, so it takes no key.
    checkPlaceholders(
      graph,
      knownPlaceholders(setup, [medium], Object.keys(options)).filter((name) => name !== "apiKey"),
      place,
    );
    requireWords(graph, medium, place);
    checkSavers(graph, medium, place);
    return [{ ...entry, options }, graph];
  }

  return {
    tts: {
      rules(voice, at) {
        const [entry, request] = describe("tts", voice, at);
        return describedVoice(setup, entry, at, { request });
      },
      ...generationOf(api, apiKey),
    },
    image: {
      rules(model, at) {
        const [entry, request] = describe("image", model, at);
        const rules = describedModel(setup, entry, at, { request });
        return {
          ...rules,
          sizes: { ...rules.sizes, multipleOf: 8 },
          needsReference: rules.maxReferences !== undefined,
        };
      },
      ...generationOf(api, apiKey),
    },
    deduplicates: true,
    forgetsRequests: true,
    poll: (...task) => poll(api, baseUrl, ...task),
    history: {
      likeness: () => undefined,
      async search({ medium }, { traceId: id, from }, deadline) {
        const found = id === undefined ? "absent" : await findPrompt(api, id, deadline);
        if (typeof found === "object" && "kind" in found) return found;
        if (id === undefined || found === "absent") return [];
        return [{ id, traceId: id, madeAt: from, checkpoint: pollPrompt(medium, id).checkpoint, unseen: [] }];
      },
    },
    // Each saved file holds the whole graph.
    cleanDownload: withoutMetadata,
    downloadHeaders: headers,
    ping: (deadline) => api.ping("/queue", deadline),
  };
}

export const comfyui: Vendor = {
  address: () => "http://127.0.0.1:8188",
  needsKey: () => false,
  settings: Settings,
  templates: "always",
  open,
  starter: COMFYUI_STARTER,
};
