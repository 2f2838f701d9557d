import { z } from "zod";

/** Comes out with no slash at its end. */
export const baseUrl = z
  .url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" })
  .refine((url) => !/[?#@]/.test(url), "must have no query, fragment or password")
  .transform((url) => new URL(url).href.replace(/\/+$/, ""));
