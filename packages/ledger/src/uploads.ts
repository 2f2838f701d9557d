import { hash, randomBytes } from "node:crypto";
import type { Clock, Instant, StoredFile, UploadedFile } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { SCRIPTS } from "./scripts/index.ts";

/** A smaller file counts as this much, so that the quota also bounds the records in Redis. */
const SMALLEST_COUNTED_BYTES = 64 * 1024;
const UPLOADS_PER_READ = 200;

export interface Upload extends UploadedFile, Pick<StoredFile, "width" | "height" | "duration"> {
  /** In storage, where `/files` does not serve it. */
  name: string;
  storedBytes: number;
  /** When it was last uploaded, looked up by its hash or named in a job. Retention counts from then. */
  usedAt: Instant;
}

export const fileIdOf = (tenant: string, sha256: string): string =>
  `file_${hash("sha256", JSON.stringify([tenant, sha256])).slice(0, 32)}`;

const countedBytes = ({ storedBytes }: Upload): number => Math.max(storedBytes, SMALLEST_COUNTED_BYTES);

/** A scan gives each field's name, and then its value. */
const uploadsIn = (found: string[]): Upload[] =>
  found.filter((_, at) => at % 2 === 1).map((record) => JSON.parse(record) as Upload);

/** The records of the files that tenants have uploaded. A record is written before its file and removed after it, so no file is ever without one. */
export class Uploads {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  async get(tenant: string, id: string): Promise<Upload | undefined> {
    const record = id.startsWith("file_") && (await this.redis.hget(KEYS.uploads(tenant), id));
    return record ? (JSON.parse(record) as Upload) : undefined;
  }

  /** Gives the record that these bytes now have, or undefined if the tenant has no room for them. */
  async add(
    tenant: string,
    file: Omit<Upload, "id" | "name" | "usedAt">,
    quotaBytes: number,
  ): Promise<Upload | undefined> {
    const upload = {
      ...file,
      id: fileIdOf(tenant, file.sha256),
      name: `${randomBytes(20).toString("hex")}.upload`,
      usedAt: this.now(),
    };
    const record = await SCRIPTS.addUpload(this.redis, KEYS.uploads(tenant), [
      upload.id,
      JSON.stringify(upload),
      countedBytes(upload),
      quotaBytes,
    ]);
    return record ? (JSON.parse(record) as Upload) : undefined;
  }

  /** Gives false if the file has been deleted since it was read, or is expiring. */
  async touch(tenant: string, upload: Upload): Promise<boolean> {
    const record = JSON.stringify({ ...upload, usedAt: this.now() });
    return (await SCRIPTS.replaceUpload(this.redis, KEYS.uploads(tenant), [upload.id, upload.name, "", record])) === 1;
  }

  /** Gives false if the file has been used since it was read. From now on it cannot be used, and is to be removed. */
  async beginExpiry(tenant: string, upload: Upload): Promise<boolean> {
    const { id, name, usedAt } = upload;
    const record = JSON.stringify({ ...upload, usedAt: 0 });
    return (await SCRIPTS.replaceUpload(this.redis, KEYS.uploads(tenant), [id, name, usedAt, record])) === 1;
  }

  async remove(tenant: string, upload: Upload): Promise<void> {
    await SCRIPTS.removeUpload(this.redis, KEYS.uploads(tenant), [upload.id, upload.name, -countedBytes(upload)]);
  }

  /** All of a tenant's, in no order. */
  async *each(tenant: string): AsyncGenerator<Upload> {
    for await (const found of this.redis.hscanStream(KEYS.uploads(tenant), {
      match: "file_*",
      count: UPLOADS_PER_READ,
    }))
      yield* uploadsIn(found as string[]);
  }

  /** In no order. */
  async list(
    tenant: string,
    { cursor = "0", limit }: { cursor?: string; limit: number },
  ): Promise<{ uploads: Upload[]; nextCursor: string | null }> {
    const [next, found] = await this.redis.hscan(KEYS.uploads(tenant), cursor, "MATCH", "file_*", "COUNT", limit);
    return { uploads: uploadsIn(found), nextCursor: next === "0" ? null : next };
  }
}
