import { SetupError } from "@onetake/input";
import type { Manuscript, Source } from "../manuscript.ts";
import { Archive } from "./archive.ts";

const MOST_UNPACKED_MEGABYTES = 200;

/** Opens a file that is a ZIP archive. `refusal` goes on from its name, and says what to do if it is not what it should be. */
export function readPacked(
  { name, bytes }: Source,
  refusal: string,
  read: (archive: Archive) => Promise<Manuscript>,
): Promise<Manuscript> {
  const checkUnpacked = (unpacked: number): void => {
    if (unpacked > MOST_UNPACKED_MEGABYTES * 1e6)
      throw new SetupError(`${name} unpacks to over ${MOST_UNPACKED_MEGABYTES} MB of text. Save it as .txt.`);
  };
  return Archive.read(bytes, checkUnpacked, read).catch((error: unknown) => {
    throw error instanceof SetupError ? error : new SetupError(`${name} ${refusal}`, { cause: error });
  });
}
