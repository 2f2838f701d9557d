/** Files that tenants bring, to be named in their jobs. */
import { hash } from "node:crypto";
import { formatCount, Problem, type UploadedFile } from "@onetake/contracts";
import { fileIdOf, type Upload } from "@onetake/ledger";
import { BrokenMediaError, checkPicture, checkUpload, inScratch } from "@onetake/media";
import { leaveMarker } from "@onetake/storage";
import type { ApiContext } from "../context/index.ts";

export const describeUpload = ({ id, mediaType, bytes, sha256 }: Upload): UploadedFile => ({
  id,
  mediaType,
  bytes,
  sha256,
});

/** A record whose file is missing, as after a crash in mid-upload, counts as no file until it is uploaded again. */
export async function findUpload(
  { ledger, storage }: ApiContext,
  tenant: string,
  id: string,
): Promise<Upload | undefined> {
  const upload = await ledger.uploads.get(tenant, id);
  return upload && (await storage.size(upload.name)) !== undefined ? upload : undefined;
}

/** As `findUpload`, for a file that is about to be needed. Its time under retention begins anew. */
export async function useUpload(context: ApiContext, tenant: string, id: string): Promise<Upload | undefined> {
  const upload = await findUpload(context, tenant, id);
  return upload && (await context.ledger.uploads.touch(tenant, upload)) ? upload : undefined;
}

/** `path` names the file in a refusal. */
async function refusingBroken<T>(bytes: Buffer, path: string, check: () => Promise<T>): Promise<T> {
  if (bytes.length === 0) throw Problem.ofField(path, "is empty; send the file's bytes");
  return check().catch((error: unknown) => {
    throw error instanceof BrokenMediaError
      ? new Problem("invalid_request", `${path && `${path}: `}${error.message}`)
      : error;
  });
}

/** For a picture that comes with a request. */
export const checkFile = (bytes: Buffer, path: string): ReturnType<typeof checkPicture> =>
  refusingBroken(bytes, path, () => checkPicture(bytes));

/** `signal` aborts if the caller has hung up. */
export async function upload(context: ApiContext, tenant: string, bytes: Buffer, signal: AbortSignal): Promise<Upload> {
  const { ledger, limits } = context;
  const sha256 = hash("sha256", bytes);
  const known = await useUpload(context, tenant, fileIdOf(tenant, sha256));
  if (known) return known;
  // A record with no usable file may be on its way out, and must not take the new file with it.
  const stale = await ledger.uploads.get(tenant, fileIdOf(tenant, sha256));
  if (stale && !(await ledger.uploads.touch(tenant, stale))) await deleteUpload(context, tenant, stale);
  return inScratch(async (folder) => {
    const check = (): Promise<Checked> => limits.decoding.run(tenant, () => checkUpload(bytes, folder, signal), signal);
    return keep(context, tenant, { ...(await refusingBroken(bytes, "", check)), sha256, bytes: bytes.length });
  });
}

type Checked = Awaited<ReturnType<typeof checkUpload>>;

async function keep(
  { ledger, storage, catalogue }: ApiContext,
  tenant: string,
  { content, ...facts }: Checked & Pick<Upload, "sha256" | "bytes">,
): Promise<Upload> {
  const storedBytes = "path" in content ? content.bytes : content.length;
  const record = await ledger.uploads.add(tenant, { ...facts, storedBytes }, catalogue.fileQuotaBytes);
  if (!record) {
    const quota = `${formatCount(catalogue.fileQuotaBytes / 1024 / 1024)} MB`;
    throw new Problem(
      "file_quota_exceeded",
      `A tenant's files may take ${quota}, and this would be more. Delete some; jobs keep their own copies.`,
    );
  }
  await ("path" in content ? storage.putFile(record.name, content.path) : storage.put(record.name, content));
  // A delete that came between the record and the file has left the file behind.
  if ((await ledger.uploads.get(tenant, record.id))?.name !== record.name) await storage.remove(record.name);
  return record;
}

export async function deleteUpload({ ledger, storage }: ApiContext, tenant: string, record: Upload): Promise<void> {
  await storage.remove(record.name);
  await leaveMarker(storage, "upload", record.name);
  await ledger.uploads.remove(tenant, record);
}
