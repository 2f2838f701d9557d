import { hash } from "node:crypto";
import { type ImageModel, parseSize } from "@onetake/catalogue";
import {
  allowsSize,
  type ImageFormat,
  type KeyInfo,
  type OpenAiImage,
  Problem,
  type StoredFile,
} from "@onetake/contracts";
import type { Job } from "@onetake/ledger";
import { finishPicture } from "@onetake/media";
import { type Input, labellingOf } from "../../admission/inputs.ts";
import { sendJson } from "../../http/messages.ts";
import type { RouteRequest } from "../../http/route.ts";
import { imageModelNamed } from "./names.ts";
import { settingsOf } from "./picture-settings.ts";
import { answerWithOneJob } from "./one-job.ts";

export interface EditPictures {
  references: string[];
  inputs: Map<string, Input>;
}

/** Clients ask for several pictures by sending one request several times, so each job draws from a seed of its own. */
function seedFor({ rules: { maxSeed } }: ImageModel, requestId: string): number | undefined {
  return maxSeed && hash("sha256", requestId, "buffer").readUInt32BE() % Math.min(maxSeed, 2 ** 31);
}

/** Apps have sizes of their own habit, such as 512x512, so one that the model does not make is fitted. */
function sizeFor({ rules }: ImageModel, text: string, format?: ImageFormat): object {
  const size = text === "auto" ? undefined : parseSize(text);
  if (size && !allowsSize(rules.sizes, size)) return { output: { ...size, format } };
  return { ...size, output: format && { format } };
}

/** `references` are the IDs of `inputs`, in order. */
export function draw(
  http: RouteRequest<KeyInfo, OpenAiImage>,
  { references = [], inputs }: Partial<EditPictures> = {},
): Promise<void> {
  const { context, principal: key, body, baseUrl, response } = http;
  const { model: name, prompt, n: count, size, seed, response_format, output_format } = body;
  // DALL-E's default is a link. The bytes come with it, for programs that expect those.
  const hasLink = response_format ? response_format === "url" : name?.startsWith("dall-e");
  const linkedFormat = hasLink ? output_format : undefined;
  const quality =
    output_format !== "png" && body.output_compression < 100 ? Math.max(1, body.output_compression) : undefined;
  const settings = settingsOf(body);
  const formerFields = {
    model: name,
    prompt,
    n: count,
    size,
    seed,
    output_format,
    stream: body.stream,
    references,
    response_format: response_format ?? "b64_json",
    background: settings.background === "transparent" ? "transparent" : undefined,
  };

  async function entryOf({ name: file }: StoredFile, job: Job): Promise<object> {
    const url = hasLink ? `${baseUrl}/files/${file}` : undefined;
    if (response_format === "url") return { url };
    const bytes = await context.storage.read(file);
    if (!bytes) throw new Problem("not_found", "The picture is not in storage. Its job may have been deleted.");
    return {
      url,
      b64_json: (
        await finishPicture(bytes, { format: output_format, quality, labelling: labellingOf(context, job) })
      ).toString("base64"),
    };
  }

  return answerWithOneJob(http, {
    fields: { ...formerFields, ...settings, user: body.user },
    formerFields,
    inputs,
    toJob(requestId) {
      if (quality && response_format === "url")
        throw Problem.ofField("output_compression", "is offered only for b64_json; leave it out, or ask for that");
      if (settings.background === "transparent" && output_format === "jpeg")
        throw Problem.ofField("background", "cannot be transparent in a jpeg; ask for png or webp");
      const model = imageModelNamed(context.catalogue, key, name, settings);
      return {
        kind: "image",
        customer: body.user,
        prompt,
        model: model.id,
        count,
        seed: seed ?? seedFor(model, requestId),
        references,
        ...sizeFor(model, size, linkedFormat),
      };
    },
    async sendAnswer(follower) {
      const inTurn = (file: StoredFile): Promise<object> =>
        context.limits.pictures.run(key.tenant, () => entryOf(file, follower.job), follower.signal);
      const data = await Promise.all((await follower.outputs()).map(inTurn));
      sendJson(response, { created: Math.floor(follower.job.createdAt / 1_000), data });
    },
  });
}
