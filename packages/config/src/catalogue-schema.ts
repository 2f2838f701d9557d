import { HttpUrl, label, LIMITS, SizeRules } from "@onetake/contracts";
import { isAllowEntry } from "@onetake/net/allow-list";
import { z } from "zod";
import { ChannelEntry, ChannelName, SourceEntry } from "./publishing-schema.ts";

const price = z.number().min(0).max(1_000_000);
const aliases = z.array(label(200)).default([]);
const options = z.record(z.string(), z.unknown()).default({});
const extraBody = z.record(z.string(), z.unknown()).optional().describe("More fields for a provider of type openai");

/** A provider's name is part of its queue's name, where BullMQ refuses a colon. */
const ProviderName = z
  .string()
  .refine((name) => /^[\p{L}\p{N}_.-]{1,64}$/u.test(name), "must be named with letters, digits, _ . and -");

/** Loose because the other keys are the vendor's own. Its adapter checks them, and refuses those it does not know. */
export const ProviderEntry = z.looseObject({
  type: z.string(),
  baseUrl: HttpUrl.optional(),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "must be the name of a variable, such as STUDIO_KEY, and not the key itself")
    .optional(),
  downloadHosts: z
    .array(z.string().refine(isAllowEntry, "must be a host or a CIDR, such as files.internal"))
    .default([]),
  formerNames: z.array(ProviderName).default([]),
  concurrency: z.int().min(1).max(10_000).optional(),
  requestsPerMinute: z.number().min(1).max(1_000_000).optional(),
  timeoutSeconds: z.number().positive().max(3_600).optional(),
  maxRetries: z.int().min(0).max(20).default(2),
  lateReplySeconds: z.number().min(0).max(3_600).default(900),
  maxLateCalls: z.int().min(1).max(20_000).optional(),
  onUncertain: z
    .union(
      [z.enum(["hold", "resend"]), z.strictObject({ resendUpTo: price, perDay: price })],
      "must be hold, resend, or two sums of money, as in { resendUpTo: 0.01, perDay: 1 }",
    )
    .optional(),
});
export type ProviderEntry = z.output<typeof ProviderEntry>;

const VoiceEntry = z
  .strictObject({
    provider: z.string(),
    model: z.string().min(1).optional(),
    voice: z.string().min(1),
    version: label(120).optional(),
    description: label(200).optional(),
    pricePerMillionChars: price,
    consent: z.string().optional().describe("Whose voice it is, and on what terms"),
    sample: z.string().min(1).optional().describe("The path of a recording of the voice"),
    sampleText: z.string().min(1).optional().describe("What the sample says"),
    fallback: label(200).optional(),
    aliases,
    options,
    extraBody,
  })
  .refine(({ sample, consent }) => !sample || consent?.trim(), {
    path: ["consent"],
    error: "is required with a sample; say whose voice it is, and on what terms",
  })
  .refine(({ sample, sampleText }) => sample ?? !sampleText, { path: ["sampleText"], error: "needs a sample" });
export type VoiceEntry = z.output<typeof VoiceEntry>;

const ImageModelEntry = z.strictObject({
  provider: z.string(),
  model: z.string().min(1),
  description: label(200).optional(),
  pricePerImage: price,
  default: z.boolean().default(false),
  sizes: SizeRules.optional(),
  references: z
    .strictObject({
      field: z.union([z.string().min(1), z.array(z.string().min(1)).min(1).max(LIMITS.references)]),
      max: z.int().min(1).max(LIMITS.references).optional(),
    })
    .optional(),
  fallback: label(200).optional(),
  aliases,
  options,
  extraBody,
});
export type ImageModelEntry = z.output<typeof ImageModelEntry>;

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** In YAML a heading with nothing under it is null. */
const section = <S extends z.ZodType>(schema: S): z.ZodType<z.output<S>> =>
  z.preprocess((value) => value ?? {}, schema);

const days = z.number().positive("must be more than 0; leave it out to keep them for good").max(36_500).optional();

/** In the order in which they come for a job. */
const RETENTION_ORDER = ["piecesDays", "filesDays", "jobsDays"] as const;

const Retention = z.strictObject({ piecesDays: days, filesDays: days, jobsDays: days }).superRefine((set, context) => {
  for (const [at, name] of RETENTION_ORDER.entries()) {
    const shorter = RETENTION_ORDER.slice(at + 1).find((later) => (set[later] ?? Infinity) < (set[name] ?? 0));
    const message = `must be at most ${shorter}, which removes those files too`;
    if (shorter) context.addIssue({ code: "custom", path: [name], message });
  }
});
export type Retention = z.output<typeof Retention>;

export const CatalogueFile = z.strictObject({
  currency: z
    .string()
    .regex(/^[A-Z]{3}$/, "must be three capital letters, such as USD or CNY")
    .default("USD"),
  timeZone: z.string().refine(isTimeZone, "must be a time zone's name, such as Asia/Shanghai").default("UTC"),
  providers: z.record(ProviderName, ProviderEntry),
  voices: section(z.record(label(200), VoiceEntry)),
  imageModels: section(z.record(label(200), ImageModelEntry)),
  sources: section(z.record(label(100), SourceEntry)),
  channels: section(z.record(ChannelName, ChannelEntry)),
  retention: section(Retention),
  label: section(z.strictObject({ producer: label(200).optional(), visible: z.boolean().optional() })),
  limits: section(
    z.strictObject({
      speechChars: z.int().min(1).max(LIMITS.maxSpeechChars).optional(),
      fileMegabytes: z.number().min(0).default(LIMITS.defaultFileMegabytes),
      openJobs: z.int().min(1).default(LIMITS.defaultOpenJobs),
      openCalls: z.int().min(1).default(LIMITS.defaultOpenCalls),
      openMegabytes: z.number().positive().default(LIMITS.defaultOpenMegabytes),
    }),
  ),
});
export type CatalogueFile = z.output<typeof CatalogueFile>;
