import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { itemsOf } from "../src/batch/items.ts";
import { readSheet } from "../src/batch/read-sheet.ts";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "onetake-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const models = {
  voices: [{ id: "narrator" }, { id: "guest" }],
  imageModels: [{ id: "cover", default: true, sizes: {}, defaultSize: { width: 1024, height: 1024 } }],
};

export async function read(content, extension = "csv", encoding = undefined) {
  const path = join(scratchFolder(), `sheet.${extension}`);
  writeFileSync(path, content);
  const { rows, leftOut } = await readSheet(path, encoding);
  const { items, problems, notes } = itemsOf(rows, { voice: "narrator" }, models);
  return {
    items,
    notes,
    leftOut,
    texts: items.map(({ request }) => request.text),
    problems: problems.map(({ row, message }) => `${row}: ${message}`),
  };
}
