import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { inScratch, removeAbandonedScratch, requireRoom } from "../src/scratch.ts";

it("removes a dead process's scratch folder, and keeps one that is in use", async () => {
  const abandoned = mkdtempSync(join(tmpdir(), `onetake-scratch-${spawnSync("true").pid}-`));
  await inScratch(async (inUse) => {
    await removeAbandonedScratch();
    expect([existsSync(abandoned), existsSync(inUse)]).toEqual([false, true]);
  });
});

it("refuses work for which the disk has no room", async () => {
  await requireRoom(tmpdir(), 1);
  await expect(requireRoom(tmpdir(), 2 ** 60)).rejects.toThrow("MB free");
});
