import { join } from "node:path";
import { parseFile } from "music-metadata";
import { parseSync } from "subtitle";
import { afterAll, describe, it } from "vitest";
import { epub } from "../../packages/manuscript/test/files.ts";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";
import { measureLoudness } from "@onetake/testing/loudness";
import sharp from "sharp";

const simulator = await startSimulator();
const [reader, actor] = ["openai", "openai"].map((type) => simulator.account(type));
const service = await startService(catalogueOf({ reader, actor }));
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();
const workspace = workspacesFor(service.url, caller.key);

const bought = (account, word) => account.bills.map(({ text }) => text).filter((text) => text.includes(word));
const cuesIn = (file) =>
  parseSync(String(file)).flatMap(({ type, data }) =>
    type === "cue" ? { ...data, text: data.text.replace(/^<v .*?>/, "") } : [],
  );

describe.concurrent("a book in one file", () => {
  it("goes from an EPUB, by way of a sample, to an M4B with a cast, and takes a retake", async ({ expect }) => {
    const cover = await sharp({ create: { width: 300, height: 400, channels: 3, background: "teal" } })
      .png()
      .toBuffer();
    const pages = {
      "a.xhtml": '<h1>Fog</h1><p>The ferry was late.<sup>1</sup></p><aside class="footnote">By an hour.</aside>',
      "b.xhtml": "<h1>天亮</h1><p>林深笑道：“ferry 来了。”</p><p>The ferry docked.</p>",
    };
    const { cwd, run, json, read } = workspace({
      "fog.epub": epub(pages, { "a.xhtml": "Fog", "b.xhtml": "天亮" }, { "OPS/art.png": cover }),
    });
    const narrate = "narrate fog.epub -o fog.m4b --voice reader --character 林深=actor";
    const { stderr } = await run(narrate);
    for (const shown of [/1 +.*Fog/, /2 +.*天亮/, /林深.* 1/, /By an hour/]) expect(stderr).toMatch(shown);
    expect(bought(reader, "ferry")).toEqual([]);

    await json(`${narrate} --chapters 1 --yes`);
    expect((await json(`${narrate} --yes`)).files).toEqual(["fog.m4b", "fog.vtt"]);
    expect(bought(reader, "ferry")).toEqual(["The ferry was late.", "The ferry docked."]);
    expect(bought(actor, "ferry")).toEqual(["“ferry 来了。”"]);

    const { common, format } = await parseFile(join(cwd, "fog.m4b"), { includeChapters: true });
    expect(common).toMatchObject({
      title: "Ferry & Fog",
      artist: "The Ferry Office",
      stik: 2,
      picture: [{ format: "image/png" }],
    });
    expect(format).toMatchObject({ codec: "MPEG-4/AAC", chapters: [{ title: "Fog" }, { title: "天亮" }] });
    expect((await measureLoudness(join(cwd, "fog.m4b"))).lufs).toBeCloseTo(-16, -0.5);
    const cues = cuesIn(read("fog.vtt"));
    const { start, timeScale } = format.chapters[1];
    expect(cues.find(({ text }) => text === "天亮").start / 1_000).toBeCloseTo(start / timeScale, 0);
    expect(cues.at(-1).end / 1_000).toBeCloseTo(format.duration, -0.3);

    // The narrator and the cast are those of the last run.
    expect((await run("narrate fog.epub -o fog.m4b --yes --retake 2:3")).stderr).toContain(
      "Retake 2:3 The ferry docked.",
    );
    expect(bought(reader, "ferry").slice(2)).toEqual(["The ferry docked."]);
  });

  it("makes one MP3 of an article, with a mark for each section", async ({ expect }) => {
    const { cwd, json, read } = workspace({
      "tides.md": "# Tides\n\n## Ebb\n\nIt **falls**.\n\n## Flood\n\nIt rises.",
    });
    expect((await json("narrate tides.md -o tides.mp3 --voice reader --yes")).files).toEqual([
      "tides.mp3",
      "tides.vtt",
    ]);
    const { common, format } = await parseFile(join(cwd, "tides.mp3"), { includeChapters: true, duration: true });
    expect([common.title, ...format.chapters.map(({ title }) => title)]).toEqual(["Tides", "Ebb", "Flood"]);
    const cues = cuesIn(read("tides.vtt"));
    expect(cues.map(({ text }) => text)).toEqual(["Tides", "Ebb", "It falls.", "Flood", "It rises."]);
    expect(cues[3].start / 1_000).toBeCloseTo(format.chapters[1].start, 0);
  });

  it("gives silence for a pause in a speech, and buys no tag", async ({ expect }) => {
    const { cwd, json } = workspace({
      "paused.txt": 'Heron one. [pause 2s] Heron two. <break time="1s"/> Heron three.',
    });
    await json("say paused.txt -o paused.wav --voice actor --yes");
    expect(bought(actor, "Heron").toSorted()).toEqual(["Heron one.", "Heron three.", "Heron two."]);
    expect((await parseFile(join(cwd, "paused.wav"))).format.duration).toBeGreaterThan(3);
  });
});
