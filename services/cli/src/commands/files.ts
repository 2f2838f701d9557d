import { type FilePage, LIMITS, type UploadedFile } from "@onetake/contracts";
import pMap from "p-map";
import { connect } from "../remote/connect.ts";
import { printJson, printLines, table } from "../remote/report.ts";
import { idOfFile } from "../remote/upload.ts";

interface Options {
  json?: boolean;
}

function print(files: UploadedFile[], { json }: Options): void {
  if (json) printJson({ files });
  else
    printLines(
      table([["ID", "TYPE", "BYTES"], ...files.map(({ id, mediaType, bytes }) => [id, mediaType, `${bytes}`])]),
    );
}

export async function list(options: Options): Promise<void> {
  const client = connect();
  const files: UploadedFile[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page: FilePage = await client.files({ cursor, limit: LIMITS.pageSize });
    files.push(...page.files);
    cursor = page.nextCursor;
  }
  print(files, options);
}

export async function upload(path: string, { json }: Options): Promise<void> {
  const id = await idOfFile(connect(), path);
  if (json) printJson({ id });
  else printLines([id]);
}

export async function remove(ids: string[], options: Options): Promise<void> {
  const client = connect();
  print(await pMap(ids, (id) => client.deleteFile(id), { concurrency: 8 }), options);
}
