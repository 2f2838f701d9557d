/**
 * All that is kept of an expired job: enough to answer a replay of its request. Tombstones are kept for good, so each is
 * one short field of a hash, whatever the length of its requestId, and what many of them share is stored once.
 */
import { hash } from "node:crypto";
import type { Commands } from "@onetake/redis";
import type { Redis } from "ioredis";
import { createdAtOf } from "../jobs/job-ids.ts";
import type { Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";

type Shape = Pick<Job, "kind" | "status" | "currency" | "defaults" | "failure">;

const MESSAGE = "The job has expired, and its input and files are gone.";

/** `scripts/admit.lua` works out the same digest, and Redis's Lua has only SHA-1. */
const fieldOf = (requestId: string): string => hash("sha1", requestId).slice(0, 28);

export function writeTombstone(commands: Commands, job: Job): void {
  const createdAt = createdAtOf(job.id);
  const { kind, status, currency, defaults, finishedAt = createdAt, expiredAt = job.deletedAt ?? finishedAt } = job;
  const failure = job.failure && { code: job.failure.code, layer: job.failure.layer, message: "" };
  const shape = JSON.stringify({ kind, status, currency, defaults, failure } satisfies Shape);
  const shapeId = hash("sha256", shape, "base64url").slice(0, 11);
  const numbers = [job.revision + 1, job.charged, job.estimated, finishedAt - createdAt, expiredAt - createdAt];
  if (job.saved) numbers.push(job.saved);
  const parts = [job.id, shapeId, job.fingerprint, job.hashedFingerprint, ...numbers.map((each) => each.toString(36))];
  commands.join("HSET", KEYS.tombstoneShapes, shapeId, shape);
  commands.join("HSET", KEYS.tombstones(job.tenant), fieldOf(job.requestId), parts.join(" "));
}

/** Gives the job as if it had been deleted, which every reader knows how to answer. */
export async function readTombstone(redis: Redis, tenant: string, requestId: string): Promise<Job | undefined> {
  const tombstone = await redis.hget(KEYS.tombstones(tenant), fieldOf(requestId));
  if (!tombstone) return undefined;
  const [id = "", shapeId = "", fingerprint = "", hashedFingerprint, ...numbers] = tombstone.split(" ");
  const [revision = 0, charged = 0, estimated = 0, finishedAfter = 0, expiredAfter = 0, saved] = numbers.map((each) =>
    Number.parseInt(each, 36),
  );
  const shape = JSON.parse((await redis.hget(KEYS.tombstoneShapes, shapeId)) as string) as Shape;
  const createdAt = createdAtOf(id);
  return {
    ...shape,
    ...{ id, tenant, requestId, fingerprint, revision, charged, estimated, saved, createdAt },
    hashedFingerprint: hashedFingerprint || undefined,
    failure: shape.failure && { ...shape.failure, message: MESSAGE },
    warnings: [{ code: "deleted", message: MESSAGE }],
    finishedAt: createdAt + finishedAfter,
    expiredAt: createdAt + expiredAfter,
    deletedAt: createdAt + expiredAfter,
    ...{ secret: "", providers: [], callCount: 0, tally: {}, reserved: 0, account: { day: "", keyId: "" } },
  };
}
