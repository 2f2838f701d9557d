import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/input";
import pMap from "p-map";
import { idOfFile } from "../remote/upload.ts";
import { RowError, textsOf } from "./cells.ts";
import type { SheetRow } from "./table.ts";

const UPLOADS_AT_ONCE = 3;

/** A cell lists paths, one to a line or with semicolons between them. Windows' "Copy as path" puts quotes round each. */
export const pathsIn = (text = ""): string[] =>
  text
    .split(/[;；\n]/)
    .map((path) => path.trim().replace(/^"(.*)"$/, "$1"))
    .filter(Boolean);

/** From each path in the sheet to its file's ID, or to why it cannot be used. */
export type References = ReadonlyMap<string, string | RowError>;

function pathsOf({ cells: { reference, prompt } }: SheetRow): string[] {
  try {
    return prompt && reference ? pathsIn(textsOf({ reference }).reference) : [];
  } catch {
    // The row is refused when its cells are read.
    return [];
  }
}

/** Paths start at the sheet's folder, and may have been written on Windows. Uploading is free. */
export async function uploadReferences(client: Onetake, sheet: string, rows: SheetRow[]): Promise<References> {
  const upload = async (path: string): Promise<[string, string | RowError]> => {
    const spellings = [path, path.replaceAll("\\", "/"), path.normalize("NFD")].map((each) =>
      resolve(dirname(sheet), each),
    );
    try {
      if (/^https?:\/\//i.test(path))
        throw new SetupError("reference is a link. Download the picture, and give its path.");
      return [path, await idOfFile(client, spellings.find((each) => existsSync(each)) ?? spellings[1] ?? path)];
    } catch (error) {
      if (error instanceof SetupError) return [path, new RowError(error.message)];
      throw error;
    }
  };
  return new Map(await pMap(new Set(rows.flatMap(pathsOf)), upload, { concurrency: UPLOADS_AT_ONCE }));
}
