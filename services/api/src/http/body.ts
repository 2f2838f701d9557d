import { isUtf8 } from "node:buffer";
import { promisify } from "node:util";
import { Problem } from "@onetake/contracts";
import express from "express";
import { checkBounds } from "./json-bounds.ts";
import type { Request, Response } from "./messages.ts";

export type BodyReader = (request: Request, response: Response) => Promise<unknown>;

const utf8 = new TextDecoder();

export function bytesReader(maxBytes: number): (request: Request, response: Response) => Promise<Buffer> {
  const read = promisify(express.raw({ limit: maxBytes, type: () => true }));
  return async (request: Request & { body?: Buffer }, response) => {
    try {
      await read(request, response);
    } catch (error) {
      if ((error as { status?: number }).status !== 413) throw error;
      throw new Problem("too_large", `The body is over ${maxBytes / 1024 / 1024} MB. Send less in one request.`);
    }
    const bytes = request.body ?? Buffer.alloc(0);
    // A request may then wait for minutes, and is not to hold its body all that time.
    request.body = undefined;
    return bytes;
  };
}

/** Reads JSON whatever the Content-Type says, since `curl -d` calls everything a form. No body counts as `{}`. */
export function jsonReader(maxBytes: number): BodyReader {
  const read = bytesReader(maxBytes);
  return async (request, response) => {
    const bytes = await read(request, response);
    if (bytes.length === 0) return {};
    // Decoding GBK as UTF-8 would not fail; it would buy garbled speech.
    if (!isUtf8(bytes)) throw new Problem("invalid_request", "The body is not UTF-8. Encode the JSON as UTF-8.");
    checkBounds(bytes);
    try {
      return JSON.parse(utf8.decode(bytes)) as unknown;
    } catch (error) {
      throw new Problem(
        "invalid_request",
        `The body is not valid JSON (${(error as Error).message}). Check its quotes and commas.`,
      );
    }
  };
}
