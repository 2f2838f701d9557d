/** These values are in users' data. If one changes, a replay gets 409, or an edit buys its unchanged lines again. */
import { Catalogue } from "@onetake/catalogue";
import { CatalogueFile } from "@onetake/config";
import { reuseKeyOf, SpeechRequest } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { recipeOf } from "@onetake/ledger";
import { expect, it } from "vitest";
import { z } from "zod";
import { fingerprinterFor, fingerprintOf } from "../src/admission/fingerprint.ts";
import { parseJob } from "../src/admission/parse-job.ts";
import { planJob } from "../src/admission/plan.ts";

const voice = { provider: "studio", model: "speech-2.8-hd", voice: "Anchor", pricePerMillionChars: 100 };
const catalogue = new Catalogue(
  CatalogueFile.parse({
    providers: { studio: { type: "minimax", apiKeyEnv: "KEY" } },
    voices: { plain: voice, slow: { ...voice, version: "v2", options: { speed: 0.8 } } },
    imageModels: { poster: { provider: "studio", model: "image-01", pricePerImage: 0.01 } },
  }),
);

const FORMAT_1 = [
  {
    request: { kind: "speech", requestId: "a", text: "Mind the gap.", voiceId: "plain" },
    fingerprint: "XDlTEoO15jBJ4gOiwBbOIY",
    reuseKeys: [
      '{"medium":"tts","model":"speech-2.8-hd","options":{},"provider":"studio","text":"Mind the gap.","voice":"Anchor","voiceVersion":"plain"}',
    ],
  },
  {
    request: {
      kind: "speech",
      requestId: "第一",
      text: "夜深了 🌙",
      voiceId: "slow",
      format: "mp3",
      metadata: { b: "2", a: "1" },
      webhookUrl: "https://example.com/hook",
      basedOn: "job_01JG0000000000000000000000",
    },
    fingerprint: "8bSRw5hMoEX6IUHZrFubpB",
    reuseKeys: [
      '{"medium":"tts","model":"speech-2.8-hd","options":{"speed":0.8},"provider":"studio","text":"夜深了 🌙","voice":"Anchor","voiceVersion":"v2"}',
    ],
  },
  {
    request: {
      kind: "dialogue",
      requestId: "b",
      script: "【旁白】夜深了。\n[Guest] Come in.",
      voiceMapping: { 旁白: "plain", Guest: "slow" },
    },
    fingerprint: "3S7lSdSHg3_pxQJveEu9hF",
    reuseKeys: [
      '{"medium":"tts","model":"speech-2.8-hd","options":{},"provider":"studio","text":"夜深了。","voice":"Anchor","voiceVersion":"plain"}',
      '{"medium":"tts","model":"speech-2.8-hd","options":{"speed":0.8},"provider":"studio","text":"Come in.","voice":"Anchor","voiceVersion":"v2"}',
    ],
  },
  {
    request: {
      kind: "dialogue",
      requestId: "c",
      script: "[A] One.\n[B] Two.",
      voiceMapping: { A: "plain", B: null },
      gapSeconds: 1,
      retake: [1],
      basedOn: ["job_01JG0000000000000000000000"],
    },
    fingerprint: "DFMxSm8rlNrrF0nFQOnap5",
    reuseKeys: [
      '{"medium":"tts","model":"speech-2.8-hd","options":{},"provider":"studio","text":"One.","voice":"Anchor","voiceVersion":"plain"}',
    ],
  },
  {
    request: { kind: "image", requestId: "d", prompt: "雨夜的旧书店" },
    fingerprint: "bwnKl-Y-KXKNki9Cg-YjwW",
    reuseKeys: [
      '{"count":1,"height":1024,"medium":"image","model":"image-01","options":{},"prompt":"雨夜的旧书店","provider":"studio","width":1024}',
    ],
  },
  {
    request: {
      kind: "image",
      requestId: "e",
      prompt: "A kettle",
      model: "poster",
      width: 512,
      height: 768,
      count: 2,
      seed: 7,
      title: "第一集",
    },
    fingerprint: "-cl22bU7lL8D2ONe7F667h",
    reuseKeys: [
      '{"count":2,"height":768,"medium":"image","model":"image-01","options":{},"prompt":"A kettle","provider":"studio","seed":7,"width":512}',
    ],
  },
];

it.for(FORMAT_1)("keeps the fingerprint and reuse keys of request $request.requestId", ({ request, ...released }) => {
  const parsed = parseJob(request);
  const { calls, defaults } = planJob(parsed, { catalogue, policy: {} });
  expect({
    fingerprint: fingerprintOf(parsed, defaults),
    reuseKeys: calls.map(({ order }) => reuseKeyOf(order)),
  }).toEqual(released);
});

it("keeps a fingerprint when the request gains a field with a default, until that field is used", () => {
  const [
    {
      request: { kind, ...body },
      fingerprint,
    },
  ] = FORMAT_1;
  const Later = SpeechRequest.safeExtend({ speed: z.number().default(1), tags: z.array(z.string()).default([]) });
  const later = (more) => fingerprinterFor(Later)({ kind, ...Later.parse({ ...body, ...more }) });
  expect([later({}), later({ speed: 1, tags: [] })]).toEqual([fingerprint, fingerprint]);
  expect(new Set([fingerprint, later({ speed: 2 }), later({ tags: ["a"] })]).size).toBe(3);
});

/** A dialogue that was ordered before there was any finishing keeps the sound that it was ordered with. */
const UNFINISHED = { loudness: undefined, lastPause: undefined, musicSeconds: undefined };

it.for(FORMAT_1)("migrates request $request.requestId to the recipe that it would get today", ({ request }) => {
  const { recipe, input } = planJob(parseJob(request), { catalogue, policy: {} });
  const stored = JSON.parse(JSON.stringify(input));
  expect(KINDS[request.kind].recipe.parse(recipeOf({ kind: request.kind }, stored))).toEqual(
    "loudness" in recipe ? { ...recipe, ...UNFINISHED } : recipe,
  );
});
