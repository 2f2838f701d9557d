import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BUILTIN_CATALOGUE } from "@onetake/catalogue";
import { measureLoudness } from "@onetake/testing/loudness";
import { parseFile } from "music-metadata";
import { parseSync } from "subtitle";
import { afterAll, describe, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/episode/episode.md");

const simulator = await startSimulator();
const [reader, actor, moody] = ["openai", "openai", "minimax"].map((type) => simulator.account(type));
const { catalogue, variables } = catalogueOf({ reader, actor, moody });
Object.assign(catalogue.providers, BUILTIN_CATALOGUE.providers);
Object.assign(catalogue.voices, BUILTIN_CATALOGUE.voices);
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();
const workspace = workspacesFor(service.url, caller.key);

describe.concurrent("episodes and books", () => {
  it("makes the example into an MP3 that is ready to publish", async ({ expect }) => {
    const { cwd, json, read } = workspace();
    const { files } = await json(`dialogue ${EXAMPLE} -o ep.mp3 --tag comment=a=b;#\\`);
    expect(files).toEqual(["ep.mp3", "ep.srt"]);
    const { lufs, truePeak } = await measureLoudness(join(cwd, "ep.mp3"));
    expect([Math.abs(lufs + 16) < 1, truePeak < -1]).toEqual([true, true]);

    const { common, format, native } = await parseFile(join(cwd, "ep.mp3"), { includeChapters: true });
    expect(common).toMatchObject({
      title: "The last lamp",
      album: "Night Shift",
      track: { no: 13 },
      picture: [{ format: "image/jpeg", type: "Cover (front)" }],
    });
    expect(native["ID3v2.3"].find(({ id }) => id === "COMM").value.text).toContain("a=b;#\\");
    expect(format.chapters.map(({ title }) => title)).toEqual(["Welcome", "The keeper's night", "The light today"]);
    const cues = parseSync(String(read("ep.srt"))).map(({ data }) => data);
    expect(cues[0].start).toBeGreaterThan(6_000);
    expect(cues.find(({ text }) => text.includes("an LED")).start / 1_000).toBeCloseTo(format.chapters[2].start, 2);
  });

  it("inserts pauses free, directs a voice, and finishes a retake free", async ({ expect }) => {
    const request = {
      script: "A (sad, slowly): SQL is gone. [pause 2s] All of it.\n[停顿 1 秒]\nB (sad): Good.",
      voiceMapping: { A: "moody", B: "actor" },
      pronunciations: { Good: "Gut" },
    };
    expect((await caller.post("/v1/jobs/dialogue", { ...request, requestId: "quote" })).body).toMatchObject({
      calls: 3,
      ignoredDirections: [
        { turn: 1, line: 1, text: "slowly" },
        { turn: 2, line: 3, text: "sad" },
      ],
    });
    const { id, outputs } = await caller.run("dialogue", request);
    expect(JSON.stringify(moody.bodies).match(/"emotion":"sad"/g)).toHaveLength(2);
    const cues = parseSync(String(await download(outputs[1].url))).flatMap(({ type, data }) =>
      type === "cue" ? data : [],
    );
    expect(cues.map(({ text }) => text)).toEqual(["<v A>SQL is gone.", "<v A>All of it.", "<v B>Good."]);
    expect([1, 2].map((at) => Math.round((cues[at].start - cues[at - 1].end) / 100))).toEqual([20, 13]);

    const finishing = {
      script: `# One\n${request.script}`,
      format: "mp3",
      loudness: -20,
      tags: { title: "T" },
      subtitles: "srt",
    };
    expect(await caller.run("dialogue", { ...request, ...finishing, basedOn: id })).toMatchObject({
      status: "Succeeded",
      cost: { charged: 0 },
    });
    const refused = await caller.post("/v1/jobs/dialogue", { ...request, requestId: "no", cover: id });
    expect(refused.body.detail).toMatch(/cover .* must be a picture/);
  });

  it("narrates a book through Ctrl-C, and then buys only the paragraphs that change", async ({ expect }) => {
    const { cwd, run, write } = workspace();
    const bought = () => reader.bills.splice(0).map(({ text }) => text);
    const narrate = "narrate 书.txt --out book --yes";
    write("书.txt", "第一章 雨\n甲：[别走]。\n乙。\n第二章 晴/阴\n丙。\n丁。");
    expect(await run("narrate 书.txt --out book --voice reader")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("6 calls to buy"),
    });

    const release = reader.hold();
    const first = run(`${narrate} --voice reader`);
    await expect.poll(() => reader.bills.length).toBeGreaterThan(0);
    first.kill("SIGINT");
    await first;
    release();
    expect((await run(narrate)).stdout).toBe("book/01 第一章 雨.mp3\nbook/02 第二章 晴_阴.mp3");
    expect(bought().sort()).toEqual(["第一章 雨", "甲：[别走]。", "乙。", "第二章 晴/阴", "丙。", "丁。"].sort());

    write("书.txt", "楔子\n丁。\n第一章 雨\n甲：[别走]。\n乙乙。\n第二章 晴/阴\n丙。");
    reader.fail("content_refused", { match: "乙乙" });
    expect((await run(narrate)).exitCode).toBe(1);
    expect((await run(narrate)).exitCode).toBe(0);
    expect(bought().sort()).toEqual(["乙乙。", "楔子"]);
    expect(readdirSync(join(cwd, "book"))).toEqual(["01 楔子.mp3", "02 第一章 雨.mp3", "03 第二章 晴_阴.mp3"]);
    expect((await parseFile(join(cwd, "book/02 第一章 雨.mp3"))).common).toMatchObject({
      title: "第一章 雨",
      album: "书",
      track: { no: 2 },
    });
  });

  it("says standard input, and not the name of a file", async ({ expect }) => {
    const { run, write } = workspace();
    write("novel.log", "Words.");
    expect(await run("say novel.log -o a.wav")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("is a file"),
    });
    await run("say -o a.wav --voice actor --yes", {}, "\ufeffFrom a pipe.\n");
    expect(actor.bills.map(({ text }) => text)).toContain("From a pipe.");
  });
});
