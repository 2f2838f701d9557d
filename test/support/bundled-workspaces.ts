/**
 * Vitest would transform the service's hundreds of files one by one, and reach every import through a getter. So the
 * end-to-end tests import the workspaces from one bundle, which is made as `dist` is and which Node loads by itself.
 */
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import type { Plugin } from "vitest/config";
import { bundling, root } from "../../scripts/bundling.js";

const FOLDER = join(root, "node_modules/.cache/onetake/workspaces");
const TESTS = join(root, "test");

/** Every name under which a file of `test` imports a workspace. One bundle has them all, so that each class is one. */
async function importedNames() {
  const files = (await readdir(TESTS, { recursive: true })).filter((name) => /^(?!node_modules).*\.ts$/.test(name));
  const sources = await Promise.all(files.map((name) => readFile(join(TESTS, name), "utf8")));
  return new Set(sources.join().match(/(?<=from ")@onetake\/(?!testing\/)[\w/-]+/g));
}

export async function bundledWorkspaces(): Promise<Plugin> {
  const names = await importedNames();
  await rm(FOLDER, { recursive: true, force: true });
  await build({
    ...bundling,
    entryPoints: Object.fromEntries([...names].map((name) => [name, name])),
    outdir: FOLDER,
    outExtension: { ".js": ".mjs" },
    splitting: true,
    sourcemap: true,
    sourcesContent: false,
    // The API looks for the console beside itself.
    define: { "import.meta.url": JSON.stringify(pathToFileURL(join(root, "dist/onetake.js"))) },
  });
  return {
    name: "bundled-workspaces",
    enforce: "pre",
    resolveId: (name) => (names.has(name) ? join(FOLDER, `${name}.mjs`) : undefined),
  };
}
