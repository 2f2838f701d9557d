export { DiskStorage } from "./disk-storage.ts";
export { type Storage, StorageError, unlessAbsent } from "./storage.ts";
export { tryOut } from "./try-out.ts";
export { FILES_AT_ONCE, removeAll } from "./remove-all.ts";
export { isMarked, isMarker, leaveMarker } from "./markers.ts";
