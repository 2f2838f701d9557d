import { hash } from "node:crypto";
import { type KeyInfo, LIMITS, OpenAiEdit, type OpenAiImage, OpenAiJsonEdit, parse, Problem } from "@onetake/contracts";
import { fileIdOf } from "@onetake/ledger";
import { Response as Message } from "undici";
import { checkFile } from "../../admission/uploads.ts";
import { bytesReader, jsonReader } from "../../http/body.ts";
import { headerOf } from "../../http/messages.ts";
import type { RouteRequest } from "../../http/route.ts";
import { draw, type EditPictures } from "./images.ts";

const readForm = bytesReader(LIMITS.fileBytes);
const readJson = jsonReader(LIMITS.fileBytes);

interface Edit {
  body: OpenAiImage;
  /** Each picture's bytes, or the ID of a file. */
  given: (Buffer | string)[];
}

async function fromForm({ request, response }: RouteRequest<KeyInfo>): Promise<Edit> {
  const headers = { "content-type": headerOf(request, "content-type") ?? "" };
  const form = await new Message(await readForm(request, response), { headers }).formData().catch(() => {
    throw new Problem(
      "invalid_request",
      "The body must be JSON, or a multipart form with each picture as a file named image.",
    );
  });
  const body = parse(OpenAiEdit, Object.fromEntries(form));
  const files = [...form.getAll("image"), ...form.getAll("image[]")];
  if (files.length === 0 || files.length > LIMITS.references)
    throw Problem.ofField("image", `must be from 1 to ${LIMITS.references} files`);
  const given = files.map(async (file) => {
    if (typeof file === "string") throw Problem.ofField("image", "must be a file, and not text or a URL");
    return Buffer.from(await file.arrayBuffer());
  });
  return { body, given: await Promise.all(given) };
}

async function fromJson({ request, response }: RouteRequest<KeyInfo>): Promise<Edit> {
  const { images, ...body } = parse(OpenAiJsonEdit, await readJson(request, response));
  const bytesOf = (dataUrl: string): Buffer => Buffer.from(dataUrl.slice(dataUrl.indexOf(",") + 1), "base64");
  return { body, given: images.map((image) => ("file_id" in image ? image.file_id : bytesOf(image.image_url))) };
}

/** The pictures go straight into the job, so they take none of the tenant's room for files. */
async function readEdit(http: RouteRequest<KeyInfo>): Promise<{ body: OpenAiImage; pictures: EditPictures }> {
  const isForm = /^multipart\//i.test(headerOf(http.request, "content-type") ?? "");
  const { body, given } = await (isForm ? fromForm(http) : fromJson(http));
  const pictures: EditPictures = { references: [], inputs: new Map() };
  for (const picture of given) {
    if (typeof picture === "string") {
      pictures.references.push(picture);
      continue;
    }
    const sha256 = hash("sha256", picture);
    const id = fileIdOf(http.principal.tenant, sha256);
    pictures.references.push(id);
    pictures.inputs.set(id, { ...(await checkFile(picture, "image")), sha256 });
  }
  return { body, pictures };
}

export async function edit(http: RouteRequest<KeyInfo>): Promise<void> {
  const { body, pictures } = await http.context.limits.uploads.run(http.principal.tenant, () => readEdit(http));
  await draw({ ...http, body }, pictures);
}
