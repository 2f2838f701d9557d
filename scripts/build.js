// Bundles the workspaces into dist, the only folder that is published.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling, root } from "./bundling.js";

const { metafile } = await build({
  ...bundling,
  stdin: { contents: '#!/usr/bin/env node\nimport "./services/cli/src/main.ts";', resolveDir: root },
  entryNames: "onetake",
  outdir: "dist",
  splitting: true,
  metafile: true,
});

// Old chunks go after the build, not before: a service running from dist may still load one that has not changed.
for (const name of await readdir(join(root, "dist"))) {
  if (!metafile.outputs[`dist/${name}`]) await rm(join(root, "dist", name), { recursive: true });
}
