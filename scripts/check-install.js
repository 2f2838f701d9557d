// Installs Onetake as a user would, from the packed tarball and from git (the last commit), and has it do its main job.
import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import sharp from "sharp";

const RUN_TIMEOUT_MS = 120_000;

const CLIENT_USE = `
import { readFileSync } from "node:fs";
import { Onetake, type Receipt } from "onetake/client";

const note = (name: string) => readFileSync(".onetake/" + name, "utf8").trim();
const onetake = new Onetake({ url: note("url"), key: note("caller-key") });
const job: Receipt = await onetake.run({ kind: "speech", requestId: "typed", text: "Hello.", voiceId: "narrator" });
await onetake.save(job.outputs[0], "typed.wav");

// @ts-expect-error Speech has no prompt.
() => onetake.quote({ kind: "speech", requestId: "wrong", text: "Hello.", voiceId: "narrator", prompt: "rain" });
// @ts-expect-error There is no such status.
job.status === "Done";
`;

const root = dirname(import.meta.dirname);
const scratch = await mkdtemp(join(tmpdir(), "onetake-install-"));

try {
  const { stdout } = await execa("npm", ["pack", "--silent", "--pack-destination", scratch], { cwd: root });
  await check("tarball", join(scratch, stdout.split("\n").at(-1)));
  await check("git", `git+${pathToFileURL(root)}`);
} finally {
  await rm(scratch, { recursive: true, force: true });
}

async function check(name, source) {
  const cwd = join(scratch, name);
  await mkdir(cwd);
  await writeFile(join(cwd, "package.json"), "{}");
  await execa("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", source], { cwd });
  await checkVersions(cwd);

  const up = execa(join(cwd, "node_modules/.bin/onetake"), ["up"], {
    cwd,
    // Only these, so that a developer's own REDIS_URL or catalogue plays no part.
    env: { PATH: process.env.PATH, HOME: process.env.HOME, PORT: "0" },
    extendEnv: false,
    all: true,
    reject: false,
    timeout: RUN_TIMEOUT_MS,
  });
  try {
    const curl = await printedCurl(up);
    await checkSpeech(curl);
    await checkImage(curl, (await readFile(join(cwd, ".onetake/caller-key"), "utf8")).trim());
    await checkClient(cwd);
    if (name === "tarball") await checkLightClient(cwd);
    await checkConsole(cwd);
  } catch (error) {
    up.kill();
    console.error((await up).all);
    throw error;
  }
  up.kill();
  const { exitCode, all } = await up;
  assert.equal(exitCode, 0, `onetake up did not stop cleanly:\n${all}`);
  console.log(`Installed from ${name}: speech, a titled image, the typed client and the console work.`);
}

// The package carries its dependencies, since npm ignores a dependency's lock file. Only sharp is pinned instead,
// because its build is for one platform.
async function checkVersions(cwd) {
  const lockOf = async (folder) => JSON.parse(await readFile(join(folder, "package-lock.json"), "utf8")).packages;
  const idOf = ([path, { version }]) => `${path.split("node_modules/").at(-1)}@${version}`;
  const tested = new Set(Object.entries(await lockOf(root)).map(idOf));
  const installed = Object.entries(await lockOf(cwd)).filter(([path]) => /onetake\/node_modules\/|\/sharp$/.test(path));
  assert.ok(installed.length > 100, "the package does not carry its dependencies");
  assert.deepEqual(
    installed.map(idOf).filter((id) => !tested.has(id)),
    [],
  );
}

async function printedCurl(up) {
  for await (const line of createInterface({ input: up.all })) {
    if (line.trim().startsWith("curl ")) return line;
  }
  assert.fail("onetake up ended without printing a curl command");
}

async function checkSpeech(curl) {
  const { stdout } = await execa(curl, { shell: true });
  const wav = await firstOutput(JSON.parse(stdout));
  assert.match(wav.toString("latin1", 0, 12), /^RIFF.{4}WAVE$/s);
  assert.ok(wav.length > 10_000, "the WAV is too short to hold speech");
}

async function checkImage(curl, key) {
  const [address] = /http:\/\/[^/]+/.exec(curl);
  const response = await fetch(`${address}/v1/jobs/image`, {
    method: "POST",
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", Prefer: "wait=60" },
    body: JSON.stringify({ requestId: "cover", confirmExecution: "cover", prompt: "rain", title: "雨夜 Episode 12" }),
  });
  const { info } = await sharp(await firstOutput(await response.json()))
    .raw()
    .toBuffer({ resolveWithObject: true });
  assert.deepEqual([info.width, info.height], [1024, 1024]);
}

async function useClient(cwd, source) {
  await writeFile(join(cwd, "use.mts"), source);
  const types = ["--types", "node", "--typeRoots", join(root, "node_modules/@types")];
  await execa(join(root, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", ...types, "use.mts"], { cwd });
  await execa(process.execPath, ["use.mjs"], { cwd });
  assert.equal((await readFile(join(cwd, "typed.wav"))).toString("latin1", 0, 4), "RIFF");
}

async function checkLightClient(service) {
  const cwd = join(scratch, "light");
  await mkdir(cwd);
  await writeFile(join(cwd, "package.json"), "{}");
  await symlink(join(service, ".onetake"), join(cwd, ".onetake"));
  const { stdout: tarball } = await execa(process.execPath, ["scripts/pack-client.js", scratch], { cwd: root });
  await execa("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball], { cwd });
  await useClient(cwd, CLIENT_USE.replace("onetake/client", "onetake-client"));
  const count = Object.keys(JSON.parse(await readFile(join(cwd, "package-lock.json"), "utf8")).packages).length - 1;
  assert.ok(count <= 10, `the client alone brings ${count} packages`);
  console.log(`Installed the client alone, in ${count} packages.`);
}

async function checkClient(cwd) {
  await useClient(cwd, CLIENT_USE);
  const bundle = await readFile(join(cwd, "node_modules/onetake/dist/client.js"), "utf8");
  assert.doesNotMatch(bundle, /from "(sharp|bullmq|ioredis|\.\/.*)"/);
}

async function checkConsole(cwd) {
  const note = async (name) => (await readFile(join(cwd, ".onetake", name), "utf8")).trim();
  const headers = { Authorization: `Bearer ${await note("admin-key")}` };
  const page = await fetch(`${await note("url")}/admin`, { headers });
  const [, script] = /<script [^>]*src="([^"]+)"/.exec(await page.text());
  const response = await fetch(new URL(script, page.url), { headers });
  assert.match(await response.text(), /Needs you/);
}

async function firstOutput(receipt) {
  assert.equal(receipt.status, "Succeeded", JSON.stringify(receipt));
  const response = await fetch(receipt.outputs[0].url);
  assert.equal(response.status, 200);
  return Buffer.from(await response.arrayBuffer());
}
