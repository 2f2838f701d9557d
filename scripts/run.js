// Runs one TypeScript file, which Node 20 cannot do by itself: node scripts/run.js FILE.ts ARGS
import { readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { bundling, root } from "./bundling.js";

const [file, ...args] = process.argv.slice(2);
if (!file) {
  console.error("Name the file to run: node scripts/run.js FILE.ts [ARGS]");
  process.exit(2);
}

const entry = resolve(file);
// Under node_modules, so that the bundle finds the packages that it leaves out.
const outfile = join(root, "node_modules/.cache/onetake", `${basename(dirname(entry))}-${basename(entry, ".ts")}.mjs`);
await build({
  ...bundling,
  entryPoints: [entry],
  outfile,
  sourcemap: "inline",
  plugins: [keepLocations(), ...bundling.plugins],
}).catch(() => process.exit(1));

process.setSourceMapsEnabled(true);
process.argv = [process.argv[0], entry, ...args];
await import(pathToFileURL(outfile).href);

/**
 * Gives each bundled file the `import.meta` of its source, so that it finds its neighbours as it does under vitest.
 * @returns {import("esbuild").Plugin}
 */
function keepLocations() {
  return {
    name: "keep-locations",
    setup(build) {
      build.onLoad({ filter: /\.[jt]s$/ }, async ({ path, suffix }) => {
        if (suffix) return null;
        const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
        const source = await readFile(path, "utf8");
        const contents = source.replace(/import\.meta\.(url|filename|dirname)/g, (_, name) =>
          JSON.stringify(meta[name]),
        );
        return { contents, loader: "ts" };
      });
    },
  };
}
