export { DiskStorage } from "./disk-storage.ts";
export { type Storage, StorageError } from "./storage.ts";
export { tryOut } from "./try-out.ts";
