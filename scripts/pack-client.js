// Packs the client by itself, as onetake-client: node scripts/pack-client.js [FOLDER]. It prints the tarball's path.
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { root } from "./bundling.js";

await import("./build.js");
await import("./build-types.js");

const manifestIn = async (folder) => JSON.parse(await readFile(join(root, folder, "package.json"), "utf8"));
const [{ version, license, engines, dependencies }, client] = await Promise.all(
  [".", "packages/client"].map(manifestIn),
);
const manifest = {
  name: "onetake-client",
  version,
  description: "The typed client of Onetake, with none of the service.",
  license,
  type: "module",
  engines,
  exports: { types: "./client.d.ts", default: "./client.js" },
  dependencies: Object.fromEntries(Object.entries(dependencies).filter(([name]) => name in client.dependencies)),
};

const destination = resolve(process.argv[2] ?? root);
const folder = await mkdtemp(join(tmpdir(), "onetake-client-"));
try {
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  const files = { "client.js": "dist/client.js", "client.d.ts": "dist/client.d.ts", LICENSE: "LICENSE" };
  for (const [name, source] of Object.entries(files)) await copyFile(join(root, source), join(folder, name));
  const { stdout } = await execa("npm", ["pack", "--silent", "--pack-destination", destination], { cwd: folder });
  console.log(join(destination, stdout));
} finally {
  await rm(folder, { recursive: true, force: true });
}
