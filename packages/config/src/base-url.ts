import { HttpUrl } from "@onetake/contracts";

/** Comes out with no slash at its end. */
export const baseUrl = HttpUrl.refine(
  (url) => !/[?#@]/.test(url),
  "must have no query, fragment or password",
).transform((url) => new URL(url).href.replace(/\/+$/, ""));
