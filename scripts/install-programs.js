// Installs the system programs that are missing, just as `onetake up --install` does. `--tests` adds those of the tests.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { installTestPrograms } from "./test-programs.js";
import { bundling, root } from "./bundling.js";

// Node 20 cannot import TypeScript.
const outfile = join(root, "node_modules/.cache/onetake/prerequisites.mjs");
await build({ ...bundling, entryPoints: ["./services/server/src/local/prerequisites.ts"], outfile });
const { ensurePrograms } = await import(pathToFileURL(outfile).href);

try {
  await ensurePrograms({ redis: true, install: true });
  if (process.argv.includes("--tests")) await installTestPrograms();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
