import { type Storage, StorageError } from "./storage.ts";

/** What the SDK throws: the server's code as `Code`, or the system's as `code`. */
interface Thrown {
  Code?: unknown;
  code?: unknown;
  $metadata?: { httpStatusCode?: number };
}

/** Too narrow for a file's name or a URL, whatever a server sends. */
const CODE = /^[A-Z]\w{2,38}$/;

/** Only the server's own `NoSuchKey` means an absent file: a 404 may be a missing bucket's, or a proxy's. */
export function fault(operation: keyof Storage, error: unknown): StorageError {
  const { Code, code, $metadata } = error as Thrown;
  if (Code === "NoSuchKey") return new StorageError(operation, "ENOENT");
  const named = [Code, code].find((each): each is string => typeof each === "string" && CODE.test(each));
  const status = $metadata?.httpStatusCode;
  return new StorageError(operation, named ?? (status ? `HTTP_${status}` : "UNKNOWN"));
}
