import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { writeNote } from "../src/local/data-folder.ts";

it("keeps the keys and the data out of a user's repository, and nothing else", async ({ onTestFinished }) => {
  const cwd = mkdtempSync(join(tmpdir(), "onetake-test-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, "data", "redis"), { recursive: true });
  for (const name of ["redis/appendonly.aof", "notes.txt"]) writeFileSync(join(cwd, "data", name), "Words.");
  writeNote(join(cwd, "data"), "admin-key", "secret");
  await execa("git", ["init"], { cwd });
  expect((await execa("git", ["ls-files", "--others", "--exclude-standard"], { cwd })).stdout).toBe("data/notes.txt");
});
