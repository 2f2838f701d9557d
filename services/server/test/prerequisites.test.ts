import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { ensurePrograms, missingPrograms } from "../src/local/prerequisites.ts";
import { scratchFolder } from "./local-support.ts";

vi.setConfig({ testTimeout: 30_000 });

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** Makes these shell scripts the only programs on the PATH. */
async function machineWith(scripts: Record<string, string>, uid = 0) {
  const bin = await scratchFolder();
  for (const [name, script] of Object.entries(scripts)) {
    await writeFile(join(bin, name), `#!/bin/sh\ncd "$PATH"\n${script}`, { mode: 0o755 });
  }
  vi.stubEnv("PATH", bin);
  vi.spyOn(process, "getuid").mockReturnValue(uid);
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  return bin;
}

it("finds programs without starting them, and takes Valkey for Redis", async () => {
  const bin = await machineWith({
    ffmpeg: ": > ran",
    "espeak-ng": ": > ran",
    flite: ": > ran",
    "valkey-server": ": > ran",
  });
  await ensurePrograms({ redis: true, install: false });
  expect(existsSync(join(bin, "ran"))).toBe(false);
});

it("names all that is missing with one command, and does not run it unasked", async () => {
  const bin = await machineWith({ "apt-get": ": > ran" }, 1000);
  await expect(ensurePrograms({ redis: true, install: false })).rejects.toThrow(
    /Redis or Valkey, ffmpeg, espeak-ng, and flite.*sudo apt-get update && sudo .* redis-tools ffmpeg espeak-ng flite$/s,
  );
  expect(existsSync(join(bin, "ran"))).toBe(false);
});

it("uses brew without sudo, and leaves Redis out when it runs elsewhere", async () => {
  await machineWith({ brew: "", ffmpeg: "", flite: "" }, 1000);
  expect(await missingPrograms({ redis: false })).toEqual({
    missing: ["espeak-ng"],
    command: "brew install espeak-ng",
  });
});

it("installs only what is missing", async () => {
  const aptGet = 'echo "$*" >> calls; [ "$DEBIAN_FRONTEND $1" != "noninteractive install" ] || : > installed';
  const bin = await machineWith({ "espeak-ng": "", flite: "", "apt-get": `${aptGet}; /bin/cp espeak-ng ffmpeg` });
  await ensurePrograms({ redis: false, install: true });
  expect(await readFile(join(bin, "calls"), "utf8")).toBe("update\ninstall -y --no-install-recommends ffmpeg\n");
  expect(existsSync(join(bin, "installed"))).toBe(true);
});

it.for([
  [{ "apt-get": "exit 100" }, /This failed.*apt-get install/s],
  [{ "apt-get": "exit 0" }, /cannot find ffmpeg, espeak-ng, and flite/],
  [{}, /ffmpeg, espeak-ng, and flite.*package manager/],
] as const)("says so when it cannot install (%#)", async ([scripts, message]) => {
  await machineWith(scripts);
  await expect(ensurePrograms({ redis: false, install: true })).rejects.toThrow(message);
});
