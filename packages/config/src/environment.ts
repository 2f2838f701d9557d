import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isAllowEntry } from "@onetake/net";
import { parse as parseDotenv } from "dotenv";
import { z } from "zod";
import { parseSettings, SetupError } from "./setup-error.ts";
import { readTextFile } from "./text-file.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

const baseUrl = z
  .url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" })
  .refine((url) => !/[?#@]/.test(url), "must have no query, fragment or password")
  .transform((url) => new URL(url).href.replace(/\/+$/, ""));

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
  ONETAKE_REDIS_TRUST: z.stringbool().default(false),
  ONETAKE_WEBHOOK_ALLOW: z
    .string()
    .default("")
    .transform((list) => list.split(/[\s,;，]+/).filter(Boolean))
    .refine((entries) => entries.every(isAllowEntry), "must list hosts or CIDRs, such as hooks.internal,10.0.0.0/8"),
});

const s3Key = z.string().regex(/^[!-~]+$/, "must be ASCII without spaces");

const S3Variables = z.object({
  ONETAKE_S3_BUCKET: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]+[a-z0-9]$/, "must be a bucket's bare name, such as my-media"),
  ONETAKE_S3_ENDPOINT: baseUrl.optional(),
  ONETAKE_S3_REGION: z
    .string()
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/i, "must be a region's name, such as eu-west-1")
    .default("us-east-1"),
  ONETAKE_S3_ACCESS_KEY_ID: s3Key,
  ONETAKE_S3_SECRET_ACCESS_KEY: s3Key,
  ONETAKE_S3_PREFIX: z
    .string()
    .default("")
    .transform((path) => path.split("/").filter(Boolean))
    .refine(
      (folders) => folders.every((each) => /^\w[\w.-]*$/.test(each)),
      "must be a plain path, such as onetake/live",
    )
    .transform((folders) => folders.map((each) => `${each}/`).join("")),
  ONETAKE_S3_PATH_STYLE: z.stringbool().default(false),
});

const S3Settings = S3Variables.transform((variables) => ({
  bucket: variables.ONETAKE_S3_BUCKET,
  endpoint: variables.ONETAKE_S3_ENDPOINT,
  region: variables.ONETAKE_S3_REGION,
  accessKeyId: variables.ONETAKE_S3_ACCESS_KEY_ID,
  secretAccessKey: variables.ONETAKE_S3_SECRET_ACCESS_KEY,
  prefix: variables.ONETAKE_S3_PREFIX,
  isPathStyle: variables.ONETAKE_S3_PATH_STYLE,
}));

export type Environment = z.output<typeof Environment> & { s3?: z.output<typeof S3Settings> };

/** The process's variables over those in `.env`. One that is blank counts as unset. */
export function readVariables(): Variables {
  const fromFile = existsSync(".env") ? parseDotenv(readTextFile(".env")) : {};
  const entries = [...Object.entries(fromFile), ...Object.entries(process.env)];
  return Object.fromEntries(entries.flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])));
}

/** Any sign of S3 asks for all of it: files that went to disk by a slip would be out of other machines' reach. */
function parseS3(variables: Variables): Environment["s3"] {
  const given = Object.keys(variables).filter((name) => /^ONETAKE_S3/i.test(name));
  if (given.length === 0) return undefined;
  const known = Object.keys(S3Variables.shape);
  const stray = given.find((name) => !known.includes(name));
  if (stray) throw new SetupError(`${stray} is not a setting. Those for S3 are ${known.join(", ")}.`);
  return parseSettings(S3Settings, variables);
}

export function parseEnvironment(variables: Variables): Environment {
  return { ...parseSettings(Environment, variables), s3: parseS3(variables) };
}
