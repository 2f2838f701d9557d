import pMap from "p-map";
import { connect } from "../remote/connect.ts";
import { formatOf, IMAGE_FORMATS } from "../remote/output-file.ts";
import { type Fit, sizeFields } from "../remote/picture-size.ts";
import { produce } from "../remote/produce.ts";
import type { RunOptions } from "../remote/run.ts";
import { idOfFile } from "../remote/upload.ts";

interface DrawOptions extends RunOptions, Fit {
  model?: string;
  seed?: number;
  title?: string;
  reference?: string[];
}

export async function draw(prompt: string, options: DrawOptions): Promise<void> {
  const { out, model, seed } = options;
  // A shell passes the two characters on as they are.
  const title = options.title?.replace(/\\([n\\])/g, (_, escaped: string) => (escaped === "n" ? "\n" : escaped));
  const format = formatOf(out, IMAGE_FORMATS);
  const wanted = { ...options, format };
  const client = connect();
  const offered = (await client.models()).imageModels.find((each) => (model ? each.id === model : each.default));
  const references = options.reference && (await pMap(options.reference, (path) => idOfFile(client, path)));
  const content = { kind: "image", prompt, model, seed, title, references, ...sizeFields(offered, wanted) } as const;
  await produce(client, { content, paths: [out], pictureFormat: format }, options);
}
