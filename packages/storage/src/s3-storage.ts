import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { PassThrough, type Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  type GetObjectCommandOutput,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import pRetry from "p-retry";
import { createS3Client, type S3Connection } from "./s3-client.ts";
import { fault } from "./s3-faults.ts";
import {
  type ByteRange,
  checkName,
  checkPrefix,
  checkRange,
  hasCode,
  type Storage,
  StorageError,
  unlessAbsent,
} from "./storage.ts";

export interface S3Options extends S3Connection {
  bucket: string;
  /** Put before each name. Empty, or URL-safe and ending in a slash. */
  prefix: string;
  /** How long the server may keep a request waiting. */
  patienceMs?: number;
}

interface Watch {
  abortSignal: AbortSignal;
  abort: (reason: unknown) => void;
  /** Starts the wait anew. */
  progress: () => void;
}

/** A buffer's upload shows no progress, so it is given the time that it takes at this rate. */
const SLOWEST_BYTES_PER_MS = 250;

const PASSING_FAULTS = [
  "ECONNRESET",
  "EPIPE",
  "InternalError",
  "ServiceUnavailable",
  "SlowDown",
  "HTTP_502",
  "HTTP_503",
];

/** Keeps files in a bucket of any S3-compatible server, which processes on many machines may share. */
export class S3Storage implements Storage {
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #prefix: string;
  readonly #patienceMs: number;

  constructor({ bucket, prefix, patienceMs = 30_000, ...connection }: S3Options) {
    this.#client = createS3Client(connection);
    this.#bucket = bucket;
    this.#prefix = prefix;
    this.#patienceMs = patienceMs;
  }

  async put(name: string, bytes: Buffer): Promise<void> {
    const command = new PutObjectCommand({ ...this.#objectOf("put", name), Body: bytes });
    const patienceMs = this.#patienceMs + bytes.length / SLOWEST_BYTES_PER_MS;
    await this.#ask("put", ({ abortSignal }) => this.#client.send(command, { abortSignal }), patienceMs);
  }

  async putFile(name: string, path: string): Promise<void> {
    const object = this.#objectOf("putFile", name);
    const upload = async ({ abortSignal, abort, progress }: Watch): Promise<void> => {
      const { size } = await stat(path);
      const source = createReadStream(path).on("error", abort);
      const body = source.pipe(new PassThrough());
      source.on("data", progress);
      const command = new PutObjectCommand({ ...object, Body: body, ContentLength: size });
      await this.#client.send(command, { abortSignal }).finally(() => source.destroy());
    };
    // The SDK repeats every other request itself, but cannot rewind a stream.
    await pRetry(() => this.#ask("putFile", upload), {
      retries: 2,
      minTimeout: 100,
      shouldRetry: ({ error }) => hasCode(error, ...PASSING_FAULTS),
    });
  }

  async copy(from: string, to: string): Promise<void> {
    const { Bucket, Key } = this.#objectOf("copy", from);
    const command = new CopyObjectCommand({ ...this.#objectOf("copy", to), CopySource: `${Bucket}/${Key}` });
    try {
      await this.#ask("copy", ({ abortSignal }) => this.#client.send(command, { abortSignal }));
    } catch (error) {
      // SeaweedFS calls an absent source an invalid argument.
      const isAbsent = hasCode(error, "InvalidArgument") && (await this.size(from)) === undefined;
      throw isAbsent ? new StorageError("copy", "ENOENT") : error;
    }
  }

  async read(name: string): Promise<Buffer | undefined> {
    const answer = await unlessAbsent(this.#get("read", name));
    return answer && buffer(this.#contentOf("read", answer));
  }

  /** Asks for one byte, because the answer to HEAD has no body to tell an absent file from an absent bucket. */
  async size(name: string): Promise<number | undefined> {
    try {
      const answer = await this.#get("size", name, { start: 0, end: 0 });
      await buffer(this.#contentOf("size", answer));
      return Number(answer.ContentRange?.split("/")[1] ?? answer.ContentLength);
    } catch (error) {
      if (hasCode(error, "ENOENT")) return undefined;
      // Only an empty file has no first byte.
      if (hasCode(error, "InvalidRange")) return 0;
      throw error;
    }
  }

  async stream(name: string, range?: ByteRange): Promise<Readable> {
    if (range) checkRange(range);
    return this.#contentOf("stream", await this.#get("stream", name, range));
  }

  async list(prefix: string): Promise<string[]> {
    checkPrefix(prefix);
    const query = { Bucket: this.#bucket, Prefix: this.#prefix + prefix, Delimiter: "/" };
    const names: string[] = [];
    let next: string | undefined;
    do {
      const command = new ListObjectsV2Command({ ...query, ContinuationToken: next });
      const page = await this.#ask("list", ({ abortSignal }) => this.#client.send(command, { abortSignal }));
      names.push(...(page.Contents ?? []).flatMap(({ Key }) => Key?.slice(this.#prefix.length) ?? []));
      next = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (next);
    return names.sort();
  }

  async remove(name: string): Promise<void> {
    const command = new DeleteObjectCommand(this.#objectOf("remove", name));
    await unlessAbsent(this.#ask("remove", ({ abortSignal }) => this.#client.send(command, { abortSignal })));
  }

  #objectOf(operation: keyof Storage, name: string): { Bucket: string; Key: string } {
    checkName(operation, name);
    return { Bucket: this.#bucket, Key: this.#prefix + name };
  }

  async #get(operation: keyof Storage, name: string, range?: ByteRange): Promise<GetObjectCommandOutput> {
    const Range = range && `bytes=${range.start}-${range.end}`;
    const command = new GetObjectCommand({ ...this.#objectOf(operation, name), Range });
    return this.#ask(operation, ({ abortSignal }) => this.#client.send(command, { abortSignal }));
  }

  async #ask<T>(
    operation: keyof Storage,
    work: (watch: Watch) => Promise<T>,
    patienceMs = this.#patienceMs,
  ): Promise<T> {
    const controller = new AbortController();
    const { signal } = controller;
    const timer = setTimeout(() => controller.abort({ code: "ETIMEDOUT" }), patienceMs);
    try {
      return await work({
        abortSignal: signal,
        abort: (why) => controller.abort(why),
        progress: () => timer.refresh(),
      });
    } catch (error) {
      throw fault(operation, signal.aborted ? signal.reason : error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** The clock stands still while the reader holds the stream up, as a paused player does. */
  #contentOf(operation: keyof Storage, answer: GetObjectCommandOutput): Readable {
    const source = answer.Body as Readable;
    const relay = new PassThrough().on("close", () => source.destroy());
    const giveUp = (): void => void relay.destroy(new StorageError(operation, "ETIMEDOUT"));
    let timer: NodeJS.Timeout | undefined;
    const resetClock = (): void => {
      clearTimeout(timer);
      if (!source.isPaused() && !source.destroyed) timer = setTimeout(giveUp, this.#patienceMs);
    };
    source.on("error", (error) => relay.destroy(fault(operation, error))).pipe(relay);
    for (const event of ["data", "pause", "resume", "close"]) source.on(event, resetClock);
    return relay;
  }
}
