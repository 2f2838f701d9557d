import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseSettings } from "@onetake/input";
import { isAllowEntry } from "@onetake/net/allow-list";
import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { readDotenvFile } from "./dotenv-file.ts";
import { parseS3, type S3Settings } from "./s3-settings.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

const Environment = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce.number().int().min(0).max(65_535).default(8787),
  REDIS_URL: z
    .string()
    .regex(/^(rediss?:\/\/|\/)/, "must start with redis:// or rediss://, or be a socket's path")
    .refine((url) => url.startsWith("/") || URL.canParse(url), "is not a URL; percent-encode its password")
    .optional(),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]))
    .default("info"),
  ONETAKE_CONFIG: z.string().optional(),
  ONETAKE_DATA_DIR: z
    .string()
    .default(".onetake")
    .transform((path) => resolve(path)),
  ONETAKE_PUBLIC_URL: baseUrl.optional(),
  ONETAKE_URL: baseUrl.optional(),
  ONETAKE_KEY: z
    .string()
    .regex(/^[!-~]+$/, "must be a caller key, such as otk_…, with no spaces")
    .optional(),
  ONETAKE_ADMIN_KEY: z
    .string()
    .regex(/^[!-~]{24,}$/, "must be 24 or more ASCII characters without spaces; try `openssl rand -hex 24`")
    .optional(),
  ONETAKE_OPEN_LISTS: z.stringbool().default(false),
  ONETAKE_REDIS_TRUST: z.stringbool().default(false),
  ONETAKE_WEBHOOK_ALLOW: z
    .string()
    .default("")
    .transform((list) => list.split(/[\s,;，]+/).filter(Boolean))
    .refine((entries) => entries.every(isAllowEntry), "must list hosts or CIDRs, such as hooks.internal,10.0.0.0/8"),
});

export type Environment = z.output<typeof Environment> & { s3?: S3Settings };

/** The process's variables over those in `.env`. One that is blank counts as unset. */
export function readVariables(): Variables {
  const fromFile = existsSync(".env") ? readDotenvFile(".env") : {};
  const entries = [...Object.entries(fromFile), ...Object.entries(process.env)];
  return Object.fromEntries(entries.flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])));
}

export function parseEnvironment(variables: Variables): Environment {
  return { ...parseSettings(Environment, variables), s3: parseS3(variables) };
}
