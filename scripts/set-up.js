// Brings a checkout up to date: its npm packages, then dist. It imports none of those packages, which may be missing.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const root = dirname(import.meta.dirname);

function lockedPackages(file) {
  return existsSync(join(root, file)) ? JSON.parse(readFileSync(join(root, file), "utf8")).packages : {};
}

const installed = lockedPackages("node_modules/.package-lock.json");
const upToDate = Object.entries(lockedPackages("package-lock.json"))
  .filter(([path, { optional }]) => path.includes("node_modules/") && !optional)
  .every(([path, { version }]) => path in installed && installed[path].version === version);

if (!upToDate) {
  // Without warnings: the packages behind ESLint's cache, which is not used, ask for Node 22.
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: root,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(1);
}
// For the tests, turbo builds it, or takes it from its cache.
if (!process.argv.includes("--no-build")) await import("./build.js");
