/** A book as one file, which a last job joins from the chapters' jobs. */
import { existsSync } from "node:fs";
import { extname } from "node:path";
import type { BookFormat } from "@onetake/contracts";
import { joinOf } from "@onetake/manuscript";
import { beside } from "../remote/output-file.ts";
import { isToBuy } from "../remote/price.ts";
import { type Made, make } from "../remote/produce.ts";
import type { Run } from "../remote/run.ts";
import type { QuotedTrack } from "./tracks.ts";

const FORMATS: Record<string, BookFormat | undefined> = { ".m4b": "m4b", ".m4a": "m4b", ".mp3": "mp3", ".wav": "wav" };

/** Undefined if the name is a folder's. */
export const oneFileFormatOf = (out: string): BookFormat | undefined =>
  /[/\\]$/.test(out) ? undefined : FORMATS[extname(out).toLowerCase()];

/** Nothing has changed, and the service no longer has the chapters, so the file that is here is the only copy. */
export const isOnlyCopy = (tracks: QuotedTrack[], out: string): boolean =>
  existsSync(out) && tracks.some(({ isKept }) => isKept) && !tracks.some(isToBuy);

export function joinTracks({ client, options }: Run, tracks: QuotedTrack[], format: BookFormat): Promise<Made> {
  const { out, project } = options;
  const jobIds = tracks.map(({ job }) => job?.id ?? "");
  const paths = [out, beside(out, `.${tracks[0]?.content.subtitles ?? "vtt"}`)];
  return make(client, { content: joinOf(tracks, jobIds, format), paths }, { out, project });
}
