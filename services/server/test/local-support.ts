import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { bundling } from "../../../scripts/bundling.js";

export const AWKWARD_PATH = join("第一集 cover art?", "long".repeat(40));

export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), "onetake-test-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Calls `name(dataDir)` from src/local in a process, and a process group, of its own, which ignores Ctrl-C. */
export async function holdInProcess(file: string, name: string, dataDir: string) {
  // Inside node_modules, so that the bundle finds the packages that it imports.
  const cache = join(import.meta.dirname, "../../../node_modules/.cache");
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(join(cache, "holder-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const outfile = join(folder, "holder.mjs");
  const contents = `
    import { ${name} } from "../src/local/${file}";
    process.on("SIGINT", () => process.send("interrupted"));
    process.on("message", () => {});
    process.send((await ${name}(process.argv[2])).url ?? "");`;
  await build({
    ...bundling,
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile,
  });
  const child = spawn(process.execPath, [outfile, dataDir], { detached: true, stdio: [0, 1, 2, "ipc"] });
  async function kill() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }
  onTestFinished(kill);
  const [url] = await once(child, "message");
  return { child, url, kill };
}
