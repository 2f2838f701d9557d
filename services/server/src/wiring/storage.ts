import { join } from "node:path";
import { type Environment } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { DiskStorage, type Storage, StorageError, tryOut } from "@onetake/storage";

const ADVICE: Record<string, string> = {
  NoSuchBucket: "Make the bucket, or correct its name.",
  InvalidAccessKeyId: "Check ONETAKE_S3_ACCESS_KEY_ID.",
  SignatureDoesNotMatch: "Check ONETAKE_S3_SECRET_ACCESS_KEY.",
  AccessDenied: "The key must be allowed to list, read, write and delete there.",
  RequestTimeTooSkewed: "Set this machine's clock.",
};
const GENERAL_ADVICE = "Check ONETAKE_S3_ENDPOINT, ONETAKE_S3_REGION and ONETAKE_S3_PATH_STYLE.";

/** The bucket if one is set, else the data folder. */
export async function openStorage({ s3, ONETAKE_DATA_DIR }: Environment): Promise<Storage> {
  if (!s3) return new DiskStorage(join(ONETAKE_DATA_DIR, "files"));
  // The SDK is large, so only those who use it load it.
  const { S3Storage } = await import("@onetake/storage/s3");
  const storage = new S3Storage(s3);
  try {
    await tryOut(storage);
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
    const advice = ADVICE[error.code] ?? GENERAL_ADVICE;
    throw new SetupError(`Cannot use the bucket "${s3.bucket}" of ONETAKE_S3_BUCKET. ${error.message} ${advice}`);
  }
  return storage;
}
