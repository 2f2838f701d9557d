import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { Problem } from "@onetake/contracts";
import type { Storage } from "@onetake/storage";
import type { RequestHandler } from "express";
import parseRange from "range-parser";
import { breakOff, LONGEST_PAUSE_MS } from "./chunks.ts";
import { type Response, setHeaders } from "./messages.ts";

const FILE_NAME = /^[0-9a-f]{40}\.[a-z0-9]{3,4}$/;

/** Lets a page of any site play or show it. */
export const OPEN_TO_ALL_SITES = { "Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin" };

/** Knowing a file's name is the right to read it, so that a link works in a player, a chat or another site's page. */
export const serveFile =
  (storage: Storage): RequestHandler<{ name: string }> =>
  (request, response) => {
    const { name } = request.params;
    return sendFile(storage, name, response.set(OPEN_TO_ALL_SITES).type(extname(name)));
  };

/** The caller has set its Content-Type. */
export async function sendFile(storage: Storage, name: string, response: Response): Promise<void> {
  const size = FILE_NAME.test(name) ? await storage.size(name) : undefined;
  if (size === undefined)
    throw new Problem("not_found", "There is no such file. Its job may have been deleted, or have expired.");

  const asked = response.req.headers.range;
  const ranges = asked ? parseRange(size, asked, { combine: true }) : undefined;
  if (ranges === -1) return void response.writeHead(416, { "Content-Range": `bytes */${size}` }).end();
  const range = Array.isArray(ranges) && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
  const content = await storage.stream(name, range);
  if (range) response.setHeader("Content-Range", `bytes ${range.start}-${range.end}/${size}`).statusCode = 206;
  setHeaders(response, {
    "Accept-Ranges": "bytes",
    "Content-Length": String(range ? range.end - range.start + 1 : size),
    "Cache-Control": "private, max-age=3600",
  });
  const giveUp = setTimeout(() => breakOff(response), LONGEST_PAUSE_MS);
  const sending = pipeline(content, response);
  content.on("data", () => giveUp.refresh());
  await sending.finally(() => clearTimeout(giveUp));
}
