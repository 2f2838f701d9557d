import type { Readable } from "node:stream";

/** Both ends are inclusive, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Files under flat names: 40 hex digits and an extension. Every fault, a malformed name included, is a StorageError. */
export interface Storage {
  /** Atomic, and durable once it resolves. Of two concurrent puts of one name, one wins whole. */
  put(name: string, bytes: Buffer): Promise<void>;
  /** As `put`, for a local file too large to hold in memory. */
  putFile(name: string, path: string): Promise<void>;
  /** Durable once it resolves. Removing either name leaves the other. */
  copy(from: string, to: string): Promise<void>;
  read(name: string): Promise<Buffer | undefined>;
  size(name: string): Promise<number | undefined>;
  /** Rejects with the code `ENOENT` if the file is absent. */
  stream(name: string, range?: ByteRange): Promise<Readable>;
  /** The names that start with this prefix of at least two characters, sorted. */
  list(prefix: string): Promise<string[]>;
  /** An absent file is fine. */
  remove(name: string): Promise<void>;
  /** Absent where there is no limit to tell. */
  space?(): Promise<{ usedBytes: number; limitBytes: number }>;
}

/** Whoever knows a file's name can download it, so this keeps the fault's code and nothing else of it. */
export class StorageError extends Error {
  override readonly name = "StorageError";
  readonly code: string;

  constructor(operation: keyof Storage, code: string) {
    super(`Storage could not ${operation.replace("File", "")} a file (${code}).`);
    this.code = code;
  }
}

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof StorageError && codes.includes(error.code);

export async function unlessAbsent<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

export function checkName(operation: keyof Storage, name: string): void {
  if (!/^[0-9a-f]{40}\.[a-z0-9]+$/.test(name)) throw new StorageError(operation, "INVALID_NAME");
}

export function checkPrefix(prefix: string): void {
  if (!/^[0-9a-f]{2}[a-z0-9.]*$/.test(prefix)) throw new StorageError("list", "INVALID_PREFIX");
}

export function checkRange({ start, end }: ByteRange): void {
  const valid = Number.isSafeInteger(start) && Number.isSafeInteger(end) && start >= 0 && start <= end;
  if (!valid) throw new StorageError("stream", "INVALID_RANGE");
}
