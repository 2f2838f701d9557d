/**
 * The tests start `onetake` some three hundred times, and loading its libraries file by file would be half of their
 * time. So they start `dist`, as it ships, with its libraries bundled in, from V8's code cache. The chaos run, the
 * benchmark and `npm run check:install` let Node load `dist` by itself.
 */
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, transform } from "esbuild";
import { execa } from "execa";
import { bundling, root } from "../../scripts/bundling.js";

const SHIPPED = join(root, "dist/onetake.js");
const FOLDER = join(root, "node_modules/.cache/onetake/quick");
const QUICK_COMMAND = join(FOLDER, "onetake.cjs");

/** Node 20 has a code cache for scripts but none for modules, so each chunk becomes a function for the launcher. */
async function writeAsScript({ path, text }: { path: string; text: string }) {
  const { code } = await transform(text.replace(/^#!.*/, ""), {
    format: "cjs",
    platform: "node",
    minifyWhitespace: true,
    lineLimit: 200,
    supported: { "dynamic-import": false },
  });
  await writeFile(path, `(function (require, module, __filename, __dirname) {${code}\n})`);
}

export async function setup() {
  // Turbo has just built it. A run of single files must not test an old one.
  if (!process.env.TURBO_HASH) await execa(process.execPath, ["scripts/build.js"], { cwd: root });
  await rm(FOLDER, { recursive: true, force: true });
  await mkdir(FOLDER, { recursive: true });
  const { outputFiles } = await build({
    ...bundling,
    entryPoints: { main: SHIPPED },
    outdir: FOLDER,
    // As in `dist`, a command loads only the chunks that it needs.
    splitting: true,
    write: false,
    legalComments: "none",
    minifyWhitespace: true,
    plugins: [],
    // These read files of their own.
    external: ["sharp", "@bull-board/ui/*"],
    define: { "import.meta.url": JSON.stringify(pathToFileURL(SHIPPED)) },
  });
  await Promise.all(outputFiles.map(writeAsScript));
  await copyFile(join(import.meta.dirname, "quick-launcher.cjs"), QUICK_COMMAND);
  // This loads all of the service, and then stops at the port.
  await execa(process.execPath, [QUICK_COMMAND, "up"], { cwd: FOLDER, env: { PORT: "none" }, reject: false });
  process.env.ONETAKE_COMMAND = QUICK_COMMAND;
}
