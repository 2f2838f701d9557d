import { z } from "zod";
import { LIMITS } from "./limits.ts";

export const FileId = z.string().regex(/^file_[0-9a-f]{32}$/, "must be a file's ID from POST /v1/files");

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/, "must be 64 hex digits");

export const UploadedFile = z
  .object({
    id: FileId.describe("The same bytes give a tenant the same ID"),
    mediaType: z.string(),
    bytes: z.int().min(0),
    sha256: z.string(),
  })
  .meta({ id: "File" });
export type UploadedFile = z.infer<typeof UploadedFile>;

export const FileQuery = z.strictObject({
  sha256: Sha256.optional().describe("Only the file with this hash"),
  cursor: z
    .string()
    .regex(/^\d{1,20}$/, "must be a page's nextCursor")
    .optional(),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(50).describe("About this many"),
});

export const FilePage = z.object({ files: z.array(UploadedFile), nextCursor: z.string().nullable() });
export type FilePage = z.infer<typeof FilePage>;
