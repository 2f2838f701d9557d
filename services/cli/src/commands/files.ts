import type { UploadedFile } from "@onetake/contracts";
import pMap from "p-map";
import { connect } from "../remote/connect.ts";
import { table } from "../remote/format.ts";
import { pagesOf } from "../remote/pages.ts";
import { type Printing, printResult } from "../remote/report.ts";
import { idOfFile } from "../remote/upload.ts";

function print(files: UploadedFile[], options: Printing): void {
  const rows = files.map(({ id, mediaType, bytes }) => [id, mediaType, `${bytes}`]);
  printResult(options, { files }, table([["ID", "TYPE", "BYTES"], ...rows]));
}

export async function list(options: Printing): Promise<void> {
  const client = connect();
  const files: UploadedFile[] = [];
  for await (const page of pagesOf((place) => client.files(place))) files.push(...page.files);
  print(files, options);
}

export async function upload(path: string, options: Printing): Promise<void> {
  const id = await idOfFile(connect(), path);
  printResult(options, { id }, [id]);
}

export async function remove(ids: string[], options: Printing): Promise<void> {
  const client = connect();
  print(await pMap(ids, (id) => client.deleteFile(id), { concurrency: 8 }), options);
}
