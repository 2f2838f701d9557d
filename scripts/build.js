// Bundles the workspaces into dist, the only folder that is published.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling, root } from "./bundling.js";

const command = build({
  ...bundling,
  stdin: { contents: '#!/usr/bin/env node\nimport "./services/cli/src/main.ts";', resolveDir: root },
  entryNames: "onetake",
  outdir: "dist",
  splitting: true,
  metafile: true,
});

// A bundle of its own, so that importing the client can load nothing of the service.
const client = build({ ...bundling, entryPoints: ["packages/client/src/index.ts"], outfile: "dist/client.js" });

const [{ metafile }] = await Promise.all([command, client, import("./build-console.js")]);

// Old chunks go after the build, not before: a service running from dist may still load one that has not changed.
for (const name of await readdir(join(root, "dist"))) {
  if (name === "console" || name.startsWith("client.") || metafile.outputs[`dist/${name}`]) continue;
  await rm(join(root, "dist", name), { recursive: true, force: true });
}
