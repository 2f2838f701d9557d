import { z } from "zod";
import type { Account } from "../account.ts";
import { audioFault } from "../faults.ts";
import { audioType, type Tone, UNDECODABLE } from "../media.ts";
import { bytes, type Call, characters, field, json, newId, type Protocol, type Reply } from "../protocol.ts";

const TEXT_LIMITS = new Map([
  ["eleven_multilingual_v2", 10_000],
  ["eleven_flash_v2_5", 40_000],
  ["eleven_turbo_v2_5", 40_000],
  ["eleven_flash_v2", 30_000],
  ["eleven_turbo_v2", 30_000],
  ["eleven_v3", 5_000],
  ["eleven_v4", 10_000],
]);
const FORMAT =
  /^(mp3_(22050_32|24000_48|44100_(32|64|96|128|192))|(wav|pcm)_(8000|16000|22050|24000|32000|44100|48000))$/;

const share = z.number().min(0).max(1).optional();
const Speech = z.object({
  text: z.string(),
  model_id: z.string().default("eleven_multilingual_v2"),
  seed: z.uint32().optional(),
  voice_settings: z
    .object({ stability: share, similarity_boost: share, style: share, speed: z.number().min(0.7).max(1.2).optional() })
    .nullish(),
});

interface HistoryItem {
  entry: { history_item_id: string; voice_id: string; date_unix: number } & Record<string, unknown>;
  audio: Reply;
}

const refuse = (status: number, type: string, code: string, message: string) =>
  json({ detail: { type, code, message, status: code, request_id: newId() } }, status);
const refuseTheOldWay = (status: number, code: string, message: string) =>
  json({ detail: { status: code, message } }, status);
const invalid = (code: string, message: string) => refuse(400, "validation_error", code, message);

async function speak(account: Account, history: HistoryItem[], { param, query, body, fault }: Call) {
  const [voice_id = "", isStreamed] = param.split("/");
  const { data, error } = Speech.safeParse(body);
  if (error) {
    const detail = error.issues.map(({ path, message, code }) => ({
      loc: ["body", ...path],
      msg: message,
      type: code,
    }));
    return json({ detail }, 422);
  }
  const { text, model_id } = data;
  const limit = TEXT_LIMITS.get(model_id);
  const outputFormat = query.get("output_format") ?? "mp3_44100_128";
  if (!limit) return refuse(404, "not_found", "model_not_found", "There is no such model.");
  if (!FORMAT.test(outputFormat) || (isStreamed && outputFormat.startsWith("wav")))
    return invalid("invalid_output_format", "There is no such output format.");
  if (!text.trim()) return invalid("empty_text", "The text is empty.");
  if (characters(text) > limit) return invalid("text_too_long", `The text is over ${limit} characters.`);

  account.bill(text, characters(text));
  const format = outputFormat.slice(0, 3) as Tone["format"];
  const sampleRate = Number(outputFormat.split("_")[1]);
  const { audio } = await account.speak(text, { format, sampleRate, placeholder: 0x7fff_ffff }, audioFault(fault));
  const [request_id, content_type] = [newId(), audioType(format)];
  const date_unix = Math.floor(Date.now() / 1000);
  history.push({
    entry: {
      history_item_id: newId(),
      request_id,
      voice_id,
      model_id,
      text,
      date_unix,
      content_type,
      character_count_change_from: 0,
      character_count_change_to: characters(text),
      state: "created",
      settings: data.voice_settings ?? null,
    },
    audio: bytes(audio, content_type),
  });
  return bytes(fault === "bad_payload" ? UNDECODABLE : audio, content_type, {
    "request-id": request_id,
    "character-cost": String(characters(text)),
  });
}

function listHistory(history: HistoryItem[], { query }: Call) {
  const size = Number(query.get("page_size") ?? 100);
  if (!(size >= 1 && size <= 1_000)) return invalid("invalid_parameters", "page_size must be from 1 to 1000.");
  const found = history
    .map(({ entry }) => entry)
    .filter(({ voice_id }) => voice_id === (query.get("voice_id") ?? voice_id))
    .filter(({ date_unix }) => date_unix >= Number(query.get("date_after_unix")))
    .filter(({ date_unix }) => date_unix < Number(query.get("date_before_unix") ?? Infinity))
    .reverse();
  const start = found.findIndex((entry) => entry.history_item_id === query.get("start_after_history_item_id")) + 1;
  const shown = found.slice(start, start + size);
  return json({
    history: shown,
    last_history_item_id: shown.at(-1)?.history_item_id ?? null,
    has_more: found.length > start + size,
  });
}

export const elevenlabs: Protocol = {
  voice: { model: "eleven_flash_v2_5", voice: "SimulatedVoice000001", pricePerMillionChars: 100 },
  refusals: {
    rate_limit: refuse(429, "rate_limit_error", "rate_limit_exceeded", "Too many requests."),
    bad_key: refuse(401, "authentication_error", "invalid_api_key", "Invalid API key."),
    // The older shape, whose 401 is easily taken for a bad key.
    no_credit: refuseTheOldWay(401, "quota_exceeded", "This request exceeds your quota."),
    // ElevenLabs documents no code for refused content.
    content_refused: invalid("invalid_parameters", "The text may violate the terms of service."),
    bad_request: json({ detail: [{ loc: ["body", "text"], msg: "Field required", type: "missing" }] }, 422),
    overloaded: refuse(503, "service_unavailable", "service_unavailable", "The service is unavailable."),
  },
  brokeOff: refuse(500, "internal_error", "internal_error", "An unexpected error occurred."),
  tooManyAtOnce: refuse(429, "rate_limit_error", "concurrent_limit_exceeded", "Too many concurrent requests."),
  open(account) {
    const history: HistoryItem[] = [];
    return {
      accepts: (headers) => headers["xi-api-key"] === account.key,
      routes: [
        {
          method: "POST",
          path: /^\/v1\/text-to-speech\/([^/]+(?:\/stream)?)$/,
          step: "generate",
          text: ({ body }) => field(body, "text"),
          answer: (call) => speak(account, history, call),
        },
        { method: "GET", path: /^\/v1\/history$/, step: "poll", answer: (call) => listHistory(history, call) },
        {
          method: "GET",
          path: /^\/v1\/history\/([^/]+)\/audio$/,
          step: "poll",
          answer: ({ param }) =>
            history.find(({ entry }) => entry.history_item_id === param)?.audio ??
            refuse(404, "not_found", "history_item_not_found", "There is no such item."),
        },
      ],
    };
  },
};
