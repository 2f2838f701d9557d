import { readFile } from "node:fs/promises";
import { dirname } from "node:path";

export const root = dirname(import.meta.dirname);

/** @type {import("esbuild").Plugin} */
const externalThirdParties = {
  name: "external-third-parties",
  setup(build) {
    // The workspaces are never published, so they go into the bundle. npm installs everything else.
    build.onResolve({ filter: /^[^./]/ }, ({ path }) => (path.startsWith("@onetake/") ? null : { external: true }));
  },
};

/** @type {import("esbuild").Plugin} */
export const rawImports = {
  name: "raw-imports",
  setup(build) {
    // As in vitest, `import lua from "./admit.lua?raw"` gives the file's text.
    build.onLoad({ filter: /./ }, async ({ path, suffix }) =>
      suffix === "?raw" ? { contents: await readFile(path), loader: "text" } : null,
    );
  },
};

/** @type {import("esbuild").BuildOptions} */
export const bundling = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  charset: "utf8",
  plugins: [externalThirdParties, rawImports],
  logLevel: "warning",
};
