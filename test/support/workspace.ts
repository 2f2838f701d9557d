import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll } from "vitest";
import { ADMIN_KEY } from "./http.ts";
import { ONETAKE } from "./processes.ts";

/** Gives a function that makes a folder as `up` leaves it. The folders go when the file's tests end. */
export function workspacesFor(url: string, key: string) {
  const scratch = mkdtempSync(join(tmpdir(), "onetake-test-"));
  afterAll(() => rmSync(scratch, { recursive: true }));
  return function workspace(files = {}) {
    const cwd = mkdtempSync(join(scratch, "work-"));
    mkdirSync(join(cwd, ".onetake"));
    const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
    const notes = { url, "caller-key": key, "admin-key": ADMIN_KEY };
    for (const [name, value] of Object.entries(notes)) write(`.onetake/${name}`, value);
    for (const [name, content] of Object.entries<string>(files)) write(name, content);
    const run = (words: string, env = {}, input = "") =>
      execa(process.execPath, [ONETAKE, ...words.split(" ")], { cwd, env, input, extendEnv: false, reject: false });
    const json = async (words: string) => {
      const { stdout, stderr } = await run(`${words} --json`);
      if (!stdout) throw new Error(stderr);
      return JSON.parse(stdout);
    };
    return { cwd, run, json, write, read: (name: string) => readFileSync(join(cwd, name)) };
  };
}
