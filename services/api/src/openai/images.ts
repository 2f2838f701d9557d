import { hash } from "node:crypto";
import { type ImageModel, parseSize } from "@onetake/catalogue";
import { type KeyInfo, type OpenAiImage, Problem, type StoredFile } from "@onetake/contracts";
import { convertImage } from "@onetake/media";
import type { RouteRequest } from "../http/route.ts";
import { imageModelNamed } from "./names.ts";
import { answerPurchase } from "./purchase.ts";

/** Clients ask for several pictures by sending one request several times, so each job draws from a seed of its own. */
function seedFor({ rules: { maxSeed } }: ImageModel, requestId: string): number | undefined {
  return maxSeed && hash("sha256", requestId, "buffer").readUInt32BE() % Math.min(maxSeed, 2 ** 31);
}

export function draw(http: RouteRequest<KeyInfo, OpenAiImage>): Promise<void> {
  const { context, principal: key, body, baseUrl, response } = http;
  const { model: name, prompt, n: count, size, seed, response_format, output_format } = body;

  async function entryOf({ name: file }: StoredFile): Promise<object> {
    if (response_format === "url") return { url: `${baseUrl}/files/${file}` };
    const bytes = await context.storage.read(file);
    if (!bytes) throw new Problem("not_found", "The picture is not in storage. Its job may have been deleted.");
    return { b64_json: (await convertImage(bytes, output_format)).toString("base64") };
  }

  return answerPurchase(http, {
    fields: body,
    toJob(requestId) {
      const model = imageModelNamed(context.catalogue, key, name);
      return {
        kind: "image",
        prompt,
        model: model.id,
        count,
        seed: seed ?? seedFor(model, requestId),
        ...(size !== "auto" && parseSize(size)),
      };
    },
    async deliver(follower) {
      const data = await Promise.all((await follower.outputs()).map(entryOf));
      response.json({ created: Math.floor(follower.job.createdAt / 1_000), data });
    },
  });
}
