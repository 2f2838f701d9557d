import { SetupError } from "@onetake/config";
import type { Output } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { formatOf, replaceFile } from "../remote/output-file.ts";
import { downloadAs, IMAGE_FORMATS } from "../remote/picture-format.ts";
import { produce, type ProduceOptions } from "../remote/produce.ts";

interface DrawOptions extends ProduceOptions {
  model?: string;
  size?: string;
  seed?: number;
  title?: string;
}

export async function draw(prompt: string, options: DrawOptions): Promise<void> {
  const { out, model, size, seed } = options;
  // A shell passes the two characters on as they are.
  const title = options.title?.replace(/\\([n\\])/g, (_, escaped: string) => (escaped === "n" ? "\n" : escaped));
  const format = formatOf(out, IMAGE_FORMATS);
  const content = { kind: "image", prompt, model, seed, title, ...(size !== undefined && parseSize(size)) } as const;
  const client = connect();

  async function save(output: Output, path: string): Promise<void> {
    if (output.mediaType === `image/${format}`) return client.save(output, path);
    replaceFile(path, await downloadAs(client, output, format));
  }

  await produce(client, { content, paths: [out], save }, options);
}

function parseSize(size: string): { width: number; height: number } {
  const match = /^\s*(\d+)\s*[x×*]\s*(\d+)\s*$/i.exec(size.normalize("NFKC"));
  if (!match) throw new SetupError("--size must be a width and a height in pixels, such as 1200x1600.");
  return { width: Number(match[1]), height: Number(match[2]) };
}
