/** Joins books of one hour and of ten, each in a process of its own, whose peak of memory is then the book's. */
import { join } from "node:path";
import { bindBook, inScratch } from "@onetake/media";
import { execa } from "execa";
import { parseFile } from "music-metadata";
import type { Row } from "./figures.ts";

const CHAPTER_SECONDS = 1_800;

async function bind(hours: number) {
  return inScratch(async (folder) => {
    const chapter = join(folder, "chapter.mp3");
    await execa("ffmpeg", ["-f", "lavfi", "-i", `sine=f=220:d=${CHAPTER_SECONDS}`, "-b:a", "64k", chapter]);
    const parts = Array.from({ length: 2 * hours }, (_, at) => ({
      title: `Chapter ${at + 1}`,
      seconds: CHAPTER_SECONDS,
      fetch: async () => chapter,
    }));
    const began = performance.now();
    const { path } = await bindBook("m4b", { parts, gapSeconds: 1, folder, tags: { title: "Long" } });
    const [seconds, megabytes] = [(performance.now() - began) / 1_000, process.resourceUsage().maxRSS / 1_024];
    await execa("ffmpeg", ["-xerror", "-i", path, "-vn", "-f", "null", "-"]);
    const { duration, chapters } = (await parseFile(path, { includeChapters: true })).format;
    if (chapters?.length !== parts.length || duration! < hours * 3_600) throw new Error("The book is not whole");
    return `${seconds.toFixed(0)} s, ${megabytes.toFixed(0)} MB`;
  });
}

export async function book(): Promise<Row[]> {
  const rows = [];
  for (const hours of [1, 10]) {
    const { stdout } = await execa(process.execPath, ["scripts/run.js", "test/bench/book.ts"], {
      env: { BOOK_HOURS: `${hours}` },
    });
    rows.push({ label: `An M4B of ${hours} h`, onetake: stdout });
  }
  return rows;
}

if (process.env.BOOK_HOURS) console.log(await bind(Number(process.env.BOOK_HOURS)));
