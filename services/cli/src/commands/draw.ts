import { SetupError } from "@onetake/config";
import type { Output } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { formatOf, replaceFile } from "../remote/output-file.ts";
import { produce, type ProduceOptions } from "../remote/produce.ts";

interface DrawOptions extends ProduceOptions {
  model?: string;
  size?: string;
  seed?: number;
  title?: string;
}

const IMAGE_FORMATS = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" } as const;

/** High enough to leave no fringe around a title's letters. */
const LOSSY_QUALITY = 92;

export async function draw(prompt: string, options: DrawOptions): Promise<void> {
  const { out, model, size, seed, title } = options;
  const format = formatOf(out, IMAGE_FORMATS);
  const content = { kind: "image", prompt, model, seed, title, ...(size !== undefined && parseSize(size)) } as const;
  const client = connect();

  // Each model answers in a format of its own choosing.
  async function save(output: Output, path: string): Promise<void> {
    if (output.mediaType === `image/${format}`) return client.save(output, path);
    const { default: sharp } = await import("sharp");
    const picture = sharp(await client.download(output)).flatten(format === "jpeg" && { background: "white" });
    replaceFile(path, await picture.toFormat(format, format === "png" ? {} : { quality: LOSSY_QUALITY }).toBuffer());
  }

  await produce(client, { content, paths: [out], save }, options);
}

function parseSize(size: string): { width: number; height: number } {
  const match = /^\s*(\d+)\s*[x×*]\s*(\d+)\s*$/i.exec(size.normalize("NFKC"));
  if (!match) throw new SetupError("--size must be a width and a height in pixels, such as 1200x1600.");
  return { width: Number(match[1]), height: Number(match[2]) };
}
