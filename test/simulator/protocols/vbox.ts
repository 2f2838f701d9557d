import { z } from "zod";
import type { Account } from "../account.ts";
import { audioType } from "../media.ts";
import {
  BUSY_PAGE,
  type Call,
  characters,
  field,
  firstIssue,
  hasBearer,
  json,
  newId,
  type Protocol,
} from "../protocol.ts";

const text = z
  .string()
  .min(1)
  .refine((value) => characters(value) <= 2_000, "must be at most 2000 characters");
const Tts = z.object({ text, voice_id: z.string().min(1), format: z.enum(["wav", "mp3"]).default("wav") });
const SimpleGenerate = z.object({ text, voiceId: z.string().min(1), emoVec: z.array(z.number()).optional() });

const refuse = (status: number, message: string) => json({ status, message }, status);

async function record(account: Account, words: string, format: "wav" | "mp3", { fault }: Call) {
  account.bill(words, characters(words));
  const { audio, seconds } = await account.speak(words, { format, sampleRate: 24_000 }, fault);
  return { url: account.publish(words, audio, audioType(format)), seconds };
}

// No source gives vbox a code for refused content, so both routes report it as they would any failure.
const REASONS = new Map([
  ["bad_request", { error: "voice_not_found", message: "音色不存在" }],
  ["content_refused", { error: "rejected", message: "文本未通过审核" }],
]);

async function tts(account: Account, call: Call) {
  const { data, error } = Tts.safeParse(call.body);
  if (error) return json({ status: 0, error: "invalid_request", message: firstIssue(error).message });
  const reason = REASONS.get(call.fault ?? "");
  if (reason) return json({ status: 0, ...reason });
  const { url, seconds } = await record(account, data.text, data.format, call);
  return json({ status: 1, task_id: newId(), audio_url: new URL(url).pathname, duration: seconds });
}

async function simpleGenerate(account: Account, call: Call) {
  const { data, error } = SimpleGenerate.safeParse(call.body);
  if (error) return json({ status: 400, message: firstIssue(error).message });
  const reason = REASONS.get(call.fault ?? "");
  if (reason) return json({ status: 400, message: reason.message });
  const { url } = await record(account, data.text, "wav", call);
  return json({ status: 200, message: "ok", data: { audio: url } });
}

const generating = { method: "POST", step: "generate", text: ({ body }: Call) => field(body, "text") } as const;

export const vbox: Protocol = {
  voice: { voice: "demo-voice", pricePerMillionChars: 20 },
  refusals: {
    rate_limit: refuse(429, "请求过于频繁"),
    bad_key: refuse(401, "API Key 无效"),
    no_credit: refuse(403, "余额不足"),
    overloaded: BUSY_PAGE,
  },
  brokeOff: refuse(500, "合成失败"),
  open: (account) => ({
    accepts: (headers) => hasBearer(headers, account.key) || headers["x-api-key"] === account.key,
    routes: [
      { ...generating, path: /^\/api\/open\/v1\/tts$/, answer: (call) => tts(account, call) },
      {
        ...generating,
        path: /^\/api\/open\/v1\/tts\/simple-generate$/,
        answer: (call) => simpleGenerate(account, call),
      },
      { method: "GET", path: /^\/api\/open\/v1\/me$/, answer: () => json({ status: 200, message: "ok", data: {} }) },
    ],
  }),
};
