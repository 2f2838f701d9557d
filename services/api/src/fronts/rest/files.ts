import { FilePage, FileQuery, LIMITS, Problem, UploadedFile } from "@onetake/contracts";
import { fileIdOf } from "@onetake/ledger";
import { CONSOLE } from "../../admission/policy.ts";
import { deleteUpload, describeUpload, findUpload, upload, useUpload } from "../../admission/uploads.ts";
import { bytesReader } from "../../http/body.ts";
import { overSignal } from "../../http/chunks.ts";
import { route } from "../../http/route.ts";
import type { Principal } from "../../operations/jobs/actions.ts";

const files = { tag: "Files", access: "either" } as const;

const readUpload = bytesReader(LIMITS.fileBytes);

/** The admin's files are those of the console's own jobs. */
const tenantOf = (principal: Principal): string => (principal === "admin" ? CONSOLE : principal).tenant;

const noSuchFile = (): Problem =>
  new Problem("not_found", "There is no file with that ID. It may have been deleted, or have expired.");

export const fileRoutes = [
  route({
    ...files,
    id: "upload_file",
    method: "post",
    path: "/v1/files",
    summary: "Upload a picture or audio of up to 50 MB, as the body's raw bytes",
    rawBody: { "application/octet-stream": {} },
    responses: { 200: ["The file. Uploading the same bytes again gives the same one", UploadedFile] },
    handle: ({ context, principal, request, response }) =>
      context.limits.uploads.run(tenantOf(principal), async () =>
        describeUpload(
          await upload(context, tenantOf(principal), await readUpload(request, response), overSignal(response)),
        ),
      ),
  }),
  route({
    ...files,
    id: "list_files",
    method: "get",
    path: "/v1/files",
    summary: "List the tenant's files, or find one by its hash",
    query: FileQuery,
    responses: { 200: ["A page. Go on until nextCursor is null", FilePage] },
    async handle({ context, principal, query: { sha256, ...page } }): Promise<FilePage> {
      const tenant = tenantOf(principal);
      if (sha256) {
        const found = await useUpload(context, tenant, fileIdOf(tenant, sha256));
        return { files: found ? [describeUpload(found)] : [], nextCursor: null };
      }
      const { uploads, nextCursor } = await context.ledger.uploads.list(tenant, page);
      return { files: uploads.map(describeUpload), nextCursor };
    },
  }),
  route({
    ...files,
    id: "get_uploaded_file",
    method: "get",
    path: "/v1/files/{id}",
    summary: "Describe a file",
    responses: { 200: ["The file", UploadedFile] },
    async handle({ context, principal, params: { id = "" } }) {
      const found = await findUpload(context, tenantOf(principal), id);
      if (!found) throw noSuchFile();
      return describeUpload(found);
    },
  }),
  route({
    ...files,
    id: "delete_file",
    method: "delete",
    path: "/v1/files/{id}",
    summary: "Delete a file. Jobs that have named it keep their own copies",
    responses: { 200: ["The file that was deleted", UploadedFile] },
    async handle({ context, principal, params: { id = "" } }) {
      const found = await context.ledger.uploads.get(tenantOf(principal), id);
      if (!found) throw noSuchFile();
      await deleteUpload(context, tenantOf(principal), found);
      return describeUpload(found);
    },
  }),
];
