/**
 * The tests start `onetake` some two hundred times, and loading its libraries file by file would be half of their time.
 * So they start the same source bundled with its libraries, from V8's code cache. The chaos run, the benchmark and
 * `npm run check:install` use `dist` itself.
 */
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { execa } from "execa";
import { bundling, rawImports, root } from "../../scripts/bundling.js";

const FOLDER = join(root, "node_modules/.cache/onetake/quick");
const QUICK_COMMAND = join(FOLDER, "onetake.cjs");

const LAUNCHER = `
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const [filename, cache] = [__dirname + "/bundle.cjs", __dirname + "/bundle.cache"];
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new (require("node:vm").Script)(readFileSync(filename, "utf8"), { filename, cachedData });
if (!cachedData) process.on("exit", () => writeFileSync(cache, script.createCachedData()));
script.runInThisContext()(require, __filename, __dirname);
`;

export async function setup() {
  await rm(FOLDER, { recursive: true, force: true });
  await mkdir(FOLDER, { recursive: true });
  await build({
    ...bundling,
    entryPoints: ["services/cli/src/main.ts"],
    outfile: join(FOLDER, "bundle.cjs"),
    format: "cjs",
    charset: "ascii",
    legalComments: "none",
    minify: true,
    lineLimit: 200,
    plugins: [rawImports],
    // These read files of their own.
    external: ["sharp", "@bull-board/ui/*"],
    supported: { "dynamic-import": false },
    define: { "import.meta.url": JSON.stringify(pathToFileURL(join(root, "dist/onetake.js"))) },
    banner: { js: "(function (require, __filename, __dirname) {" },
    footer: { js: "})" },
  });
  await writeFile(QUICK_COMMAND, LAUNCHER);
  // This loads all of the service, and then stops at the port.
  await execa(process.execPath, [QUICK_COMMAND, "up"], { cwd: FOLDER, env: { PORT: "none" }, reject: false });
  process.env.ONETAKE_COMMAND = QUICK_COMMAND;
}
