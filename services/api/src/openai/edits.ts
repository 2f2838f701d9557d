import { hash } from "node:crypto";
import { type KeyInfo, LIMITS, OpenAiEdit, type OpenAiImage, parse, Problem } from "@onetake/contracts";
import { fileIdOf } from "@onetake/ledger";
import { Response as Message } from "undici";
import type { Input } from "../admission/inputs.ts";
import { bytesReader } from "../http/body.ts";
import { headerOf } from "../http/messages.ts";
import type { RouteRequest } from "../http/route.ts";
import { checkFile } from "../uploads.ts";
import { draw } from "./images.ts";

const readForm = bytesReader(LIMITS.fileBytes);

export interface EditPictures {
  references: string[];
  inputs: Map<string, Input>;
}

/** The pictures go straight into the job, so they take none of the tenant's room for files. */
async function readEdit({
  principal,
  request,
  response,
}: RouteRequest<KeyInfo>): Promise<{ body: OpenAiImage; pictures: EditPictures }> {
  const headers = { "content-type": headerOf(request, "content-type") ?? "" };
  const form = await new Message(await readForm(request, response), { headers }).formData().catch(() => {
    throw new Problem("invalid_request", "The body must be a multipart form, with each picture as a file named image.");
  });
  const body = parse(OpenAiEdit, Object.fromEntries(form));
  const files = [...form.getAll("image"), ...form.getAll("image[]")];
  if (files.length === 0 || files.length > LIMITS.references)
    throw Problem.ofField("image", `must be from 1 to ${LIMITS.references} files`);
  const pictures: EditPictures = { references: [], inputs: new Map() };
  for (const file of files) {
    if (typeof file === "string") throw Problem.ofField("image", "must be a file, and not text or a URL");
    const bytes = Buffer.from(await file.arrayBuffer());
    const sha256 = hash("sha256", bytes);
    const id = fileIdOf(principal.tenant, sha256);
    pictures.references.push(id);
    pictures.inputs.set(id, { ...(await checkFile(bytes, "image")), sha256 });
  }
  return { body, pictures };
}

export async function edit(http: RouteRequest<KeyInfo>): Promise<void> {
  const { body, pictures } = await http.context.limits.uploads.run(http.principal.tenant, () => readEdit(http));
  await draw({ ...http, body }, pictures);
}
