import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { Problem } from "@onetake/contracts";
import type { Storage } from "@onetake/storage";
import type { RequestHandler, Response } from "express";

const FILE_NAME = /^[0-9a-f]{40}\.[a-z0-9]{3,4}$/;

/** Lets a page of any site play or show it. */
export const OPEN_TO_ALL_SITES = { "Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin" };

/** Knowing a file's name is the right to read it, so that a link works in a player, a chat or another site's page. */
export const serveFile =
  (storage: Storage): RequestHandler<{ name: string }> =>
  (request, response) =>
    sendFile(storage, request.params.name, response.set(OPEN_TO_ALL_SITES));

export async function sendFile(storage: Storage, name: string, response: Response): Promise<void> {
  const size = FILE_NAME.test(name) ? await storage.size(name) : undefined;
  if (size === undefined)
    throw new Problem("not_found", "There is no such file. Its job may have been deleted, or have expired.");

  const ranges = response.req.range(size, { combine: true });
  if (ranges === -1) return void response.status(416).set("Content-Range", `bytes */${size}`).end();
  const range = Array.isArray(ranges) && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
  const content = await storage.stream(name, range);
  if (range) response.status(206).set("Content-Range", `bytes ${range.start}-${range.end}/${size}`);
  response.type(extname(name)).set({
    "Accept-Ranges": "bytes",
    "Content-Length": String(range ? range.end - range.start + 1 : size),
    "Cache-Control": "private, max-age=3600",
  });
  await pipeline(content, response);
}
