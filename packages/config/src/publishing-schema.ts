import { HttpUrl, label, TenantName } from "@onetake/contracts";
import { z } from "zod";

/** It is part of an address, and of a queue's name. */
export const ChannelName = z
  .string()
  .regex(/^[a-z\d][a-z\d_-]{0,49}$/i, "must be named with ASCII letters, digits, _ and -");

export const SourceEntry = z.strictObject({ url: HttpUrl });
export type SourceEntry = z.output<typeof SourceEntry>;

// prettier-ignore
const APPLE_CATEGORIES = [
  "Arts", "Business", "Comedy", "Education", "Fiction", "Government", "Health & Fitness", "History", "Kids & Family",
  "Leisure", "Music", "News", "Religion & Spirituality", "Science", "Society & Culture", "Sports", "Technology",
  "True Crime", "TV & Film",
] as const;

const language = z.string().regex(/^[a-z]{2,3}(-[a-z\d]+)*$/i, "must be a language's code, such as en or zh-CN");

const PodcastEntry = z.strictObject({
  type: z.literal("podcast"),
  tenant: TenantName,
  title: label(200),
  description: z
    .string()
    .min(1)
    .refine((text) => Buffer.byteLength(text) <= 3_900, "must be at most 3,900 bytes"),
  language,
  category: z.enum(APPLE_CATEGORIES),
  ownerEmail: z.email("must be an e-mail address, to which Spotify sends its code"),
  author: label(200).optional(),
  explicit: z.boolean().default(false),
  cover: z.string().min(1).optional(),
});
export type PodcastEntry = z.output<typeof PodcastEntry>;

const WordPressEntry = z.strictObject({
  type: z.literal("wordpress"),
  tenant: TenantName,
  baseUrl: HttpUrl,
  user: label(200),
  passwordEnv: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "must be the name of a variable, such as WP_PASSWORD, and not the password itself"),
  language: language.optional(),
  timeoutSeconds: z.number().positive().max(3_600).optional(),
});
export type WordPressEntry = z.output<typeof WordPressEntry>;

export const ChannelEntry = z.discriminatedUnion(
  "type",
  [PodcastEntry, WordPressEntry],
  "must have the type podcast or wordpress",
);
export type ChannelEntry = z.output<typeof ChannelEntry>;
