/**
 * What a person has taken back leaves a small file, since storage outlives a restore of Redis. The restore reads these,
 * and takes the same things back again. A marker's name is a digest, and it holds at most a time.
 */
import { hash } from "node:crypto";
import type { Storage } from "./storage.ts";

/** A key is `revoked`, and its jobs `halted`. A draft is `rejected` also when its post is withdrawn. The rest are erased. */
export type MarkerKind = "revoked" | "halted" | "rejected" | "draft" | "job" | "episode" | "upload" | "customer";

const EXTENSION = ".marker";

const nameOf = (kind: MarkerKind, id: string): string => hash("sha256", `${kind} ${id}`).slice(0, 40) + EXTENSION;

export const isMarker = (name: string): boolean => name.endsWith(EXTENSION);

/** `at` is for what can be undone or made again. Without it the file is empty, and takes no block of a disk. */
export const leaveMarker = (storage: Storage, kind: MarkerKind, id: string, at?: number): Promise<void> =>
  storage.put(nameOf(kind, id), Buffer.from(`${at ?? ""}`));

/** Whether the thing was taken back, and not before `changedAt`. */
export async function isMarked(storage: Storage, kind: MarkerKind, id: string, changedAt = 0): Promise<boolean> {
  const at = await storage.read(nameOf(kind, id));
  return at !== undefined && (at.length === 0 || Number(at.toString()) >= changedAt);
}
