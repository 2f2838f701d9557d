/** The scratch folder of a join, into which the job's files are fetched as they are needed. */
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { StoredFile } from "@onetake/contracts";
import { endsOf, labelFor } from "@onetake/media";
import pMap from "p-map";
import type { OutputPlace } from "../../kind.ts";

const FETCHES_AT_ONCE = 8;

/** A call as it is to be heard. One that is still out has no file, and no length. */
export interface Line {
  file?: StoredFile;
  tempo?: number;
  seconds: number;
  pauseBefore: number;
  pauseAfter: number;
}

/** Music is named by its hash among the job's inputs. */
export interface Sources {
  lines: Line[];
  lufs: number;
  lastPause: number;
  intro?: string;
  outro?: string;
}

type Music = Pick<Sources, "intro" | "outro">;

export class Workshop {
  private readonly fetched = new Map<string, Promise<string>>();

  constructor(
    readonly folder: string,
    private readonly place: OutputPlace,
  ) {}

  /** Gives the path of a stored file's copy. That path does not tell the file's name, since ffmpeg's messages may quote it. */
  fetch(name: string): Promise<string> {
    const path = join(this.folder, `file-${this.fetched.size + 1}`);
    const copy = async (): Promise<string> => {
      await pipeline(await this.place.storage.stream(name), createWriteStream(path, { highWaterMark: 1024 * 1024 }));
      return path;
    };
    const fetching = this.fetched.get(name) ?? copy();
    this.fetched.set(name, fetching);
    return fetching;
  }

  fetchLines(lines: Line[]): Promise<(Line & { path: string })[]> {
    const fetchLine = async (line: Line): Promise<Line & { path: string }> => {
      if (!line.file) throw new Error("One of the job's calls has no file.");
      return { ...line, path: await this.fetch(line.file.name) };
    };
    return pMap(lines, fetchLine, { concurrency: FETCHES_AT_ONCE });
  }

  /** The label for speech that is joined of these files, among others. `id` tells that speech from any other. */
  async labelOf(names: string[], id: string): Promise<string | undefined> {
    const ends = await pMap(names, async (name) => endsOf(await this.fetch(name)), { concurrency: FETCHES_AT_ONCE });
    return (await labelFor(ends, { isGenerated: true, producer: this.place.catalogue.label.producer }, id)).aigc;
  }

  async fetchMusic({ intro, outro }: Music): Promise<Music> {
    const { inputName } = this.place;
    return {
      intro: intro && (await this.fetch(inputName(intro))),
      outro: outro && (await this.fetch(inputName(outro))),
    };
  }
}
