import { randomBytes } from "node:crypto";
import { type Storage, StorageError } from "./storage.ts";

/** Uses each right that jobs need, so that a missing one shows before a provider is paid. Throws a StorageError. */
export async function tryOut(storage: Storage): Promise<void> {
  const bytes = randomBytes(20);
  const name = `${bytes.toString("hex")}.probe`;
  // First, because some S3 servers would make a misspelt bucket on a write.
  await storage.read(name);
  await storage.list(name);
  await storage.put(name, bytes);
  const readBack = await storage.read(name).finally(() => storage.remove(name));
  if (!readBack?.equals(bytes)) throw new StorageError("read", "NOT_AS_WRITTEN");
}
