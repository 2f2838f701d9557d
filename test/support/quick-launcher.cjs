// Runs the chunks that quick-command.ts leaves beside it.
/* eslint-disable @typescript-eslint/no-require-imports -- A script starts sooner than a module. */
const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { setFlagsFromString } = require("node:v8");
const { Script } = require("node:vm");

// A process that lives for seconds never earns back what V8 spends on optimizing it, least of all `fetch`'s parser.
setFlagsFromString("--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering --interrupt-budget=2000000");
setFlagsFromString("--semi-space-growth-factor=16");

const chunks = new Map();

function saveCache(script, path) {
  writeFileSync(`${path}.${process.pid}`, script.createCachedData());
  renameSync(`${path}.${process.pid}`, path);
}

// V8 caches only the functions that have run, so the first success of each command adds its own.
const scripts = new Map();
process.on("exit", (code) => {
  const mark = join(__dirname, `${process.argv[2]}.ran`);
  const isFirst = code === 0 && !existsSync(mark);
  if (isFirst) writeFileSync(mark, "");
  for (const [path, script] of scripts) if (isFirst || !existsSync(path)) saveCache(script, path);
});

function load(name) {
  if (!name.startsWith("./")) return require(name);
  if (!chunks.has(name)) {
    const filename = join(__dirname, name);
    const cache = `${filename}.cache`;
    const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
    const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
    scripts.set(cache, script);
    chunks.set(name, { exports: {} });
    script.runInThisContext()(load, chunks.get(name), __filename, __dirname);
  }
  return chunks.get(name).exports;
}
load.resolve = require.resolve;

load("./main.js");
