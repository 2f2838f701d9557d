import { readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "@onetake/input";
import { expect, it, vi } from "vitest";
import { lockDataFolder } from "../src/local/folder-lock.ts";
import { AWKWARD_PATH, holdInProcess, scratchFolder } from "./local-support.ts";

vi.setConfig({ testTimeout: 30_000 });

it.for(["data", AWKWARD_PATH])("creates a private folder and keeps others out until released (%#)", async (path) => {
  const dataDir = join(await scratchFolder(), path);
  const lock = await lockDataFolder(dataDir);
  expect((await stat(dataDir)).mode & 0o777).toBe(0o700);

  await expect(lockDataFolder(dataDir)).rejects.toThrow(SetupError);
  await expect(lockDataFolder(dataDir)).rejects.toThrow(`already running on ${dataDir}`);

  await lock.release();
  await (await lockDataFolder(dataDir)).release();
});

it("respects a suspended holder, and lets exactly one of several starts succeed a killed one", async () => {
  const dataDir = await scratchFolder();
  const holder = await holdInProcess("folder-lock.ts", "lockDataFolder", dataDir);
  holder.child.kill("SIGSTOP");
  await expect(lockDataFolder(dataDir)).rejects.toThrow("already running");

  await holder.kill();
  const starts = await Promise.allSettled([1, 2, 3].map(() => lockDataFolder(dataDir)));
  const winners = starts.filter((start) => start.status === "fulfilled");
  expect(winners).toHaveLength(1);

  await winners[0].value.release();
  expect(await readdir(join(dataDir, "lock"))).toEqual([]);
});

it("names the setting to change when the folder cannot be made", async () => {
  const file = join(await scratchFolder(), "file");
  await writeFile(file, "");
  await expect(lockDataFolder(file)).rejects.toThrow(/ENOTDIR.*ONETAKE_DATA_DIR/);
});
