import { parseSettings, SetupError } from "@onetake/input";
import { z } from "zod";
import { baseUrl } from "./base-url.ts";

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
export type S3Settings = z.output<typeof S3Settings>;

/** Any sign of S3 asks for all of it: files that went to disk by a slip would be out of other machines' reach. */
export function parseS3(variables: object): S3Settings | undefined {
  const given = Object.keys(variables).filter((name) => /^ONETAKE_S3/i.test(name));
  if (given.length === 0) return undefined;
  const known = Object.keys(S3Variables.shape);
  const stray = given.find((name) => !known.includes(name));
  if (stray) throw new SetupError(`${stray} is not a setting. Those for S3 are ${known.join(", ")}.`);
  return parseSettings(S3Settings, variables);
}
