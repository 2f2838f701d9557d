import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { parseCatalogue } from "../src/catalogue-file.ts";
import { readVariables } from "../src/environment.ts";

const folder = mkdtempSync(join(tmpdir(), "onetake-test-"));
afterAll(() => rmSync(folder, { recursive: true }));

const YAML = "providers:\n  local:\n    type: builtin\n";

it.for([`\`\`\`yaml\n${YAML}\`\`\`\n`, `Example:\n\n~~~\n${YAML}~~~\nThat is all.`, `${YAML}\`\`\``])(
  "reads the catalogue in %j",
  (text) => expect(parseCatalogue(text)).toEqual(parseCatalogue(YAML)),
);

it("numbers a fenced catalogue's lines as an editor does", () => {
  expect(() => parseCatalogue("Here:\n```\nproviders:\n\tlocal: {}\n```")).toThrow("line 4");
});

it("blames a full-width colon only where one follows a key", () => {
  expect(() => parseCatalogue(`currency：USD\n${YAML}`)).toThrow("full-width colon");
  expect(() => parseCatalogue(`# 说明：声音\n${YAML}${YAML}`)).toThrow(/^Map keys must be unique[^.]*\.$/);
});

it("reads a fenced .env, and names a line that sets nothing", ({ onTestFinished }) => {
  const before = process.cwd();
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  writeFileSync(".env", "```env\nSTUDIO_KEY=abc\n```\n");
  expect(readVariables().STUDIO_KEY).toBe("abc");
  for (const line of ["STUDIO_KEY＝abc", "set STUDIO_KEY=abc", '$env:STUDIO_KEY = "abc"']) {
    writeFileSync(".env", `# Keys\n${line}`);
    expect(readVariables).toThrow("Line 2 of .env does not set STUDIO_KEY");
  }
});
