import { readdirSync } from "node:fs";
import { BUILTIN_CATALOGUE } from "@onetake/catalogue";
import { execa } from "execa";
import sharp from "sharp";
import { afterAll, describe, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

const simulator = await startSimulator();
const studio = simulator.account("openai");
const blog = {
  type: "wordpress",
  tenant: "press",
  baseUrl: "http://127.0.0.1:9",
  user: "editor",
  passwordEnv: "BLOG_PASSWORD",
};
const { catalogue, variables } = catalogueOf(
  { studio },
  { label: { producer: "Night Press", visible: true }, channels: { blog } },
);
Object.assign(catalogue.providers, BUILTIN_CATALOGUE.providers);
catalogue.imageModels.drawn = { ...Object.values(BUILTIN_CATALOGUE.imageModels)[0], default: false };
const service = await startService({ catalogue, variables: { ...variables, BLOG_PASSWORD: "x" } });
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller({ tenant: "press" });
const workspace = workspacesFor(service.url, caller.key);

const ARTICLE = "# Tides ✨\n\nThey rise.\n\n---\n\nThey fall.";
const timesBought = (prompt) => studio.bills.filter(({ text }) => text === prompt).length;
const tagsOf = async ({ outputs: [{ url }] }) =>
  (await execa("exiftool", ["-u", "-b", "-s", "-"], { input: await download(url) })).stdout;

describe.concurrent("cards and labels", () => {
  it("buys a background once, whatever the words, the theme and the size, and gives a draft all of its cards", async ({
    expect,
  }) => {
    const background = { prompt: "A harbour", model: "studio" };
    expect((await caller.post("/v1/jobs/cards", { requestId: "q", text: ARTICLE, background })).body).toMatchObject({
      pages: 3,
      calls: 1,
    });
    const first = await caller.run("cards", { text: ARTICLE, background });
    const second = await caller.run("cards", { text: "Ebb", theme: "night", width: 900, height: 600, background });
    expect([timesBought("A harbour"), first.outputs.length, second.cost.charged]).toEqual([1, 3, 0]);
    expect(await sharp(await download(second.outputs[0].url)).metadata()).toMatchObject({
      format: "jpeg",
      width: 900,
      height: 600,
    });
    expect(await tagsOf(second)).toMatch(/Night Press.*compositeSynthetic/s);

    const { body } = await caller.post("/v1/drafts", {
      platform: "blog",
      title: "Tides",
      content: "See.",
      images: [first.id],
    });
    expect(new Set(body.imageUrls).size).toBe(3);
  });

  it("makes free cards from the command and the tool, and leaves no page of a longer version", async ({ expect }) => {
    const { cwd, json, write } = workspace({ "tides.md": ARTICLE });
    const { job } = await json("cards tides.md --out cards/");
    expect([job.cost.charged, readdirSync(`${cwd}/cards`).length]).toEqual([0, 3]);
    expect(await tagsOf(job)).not.toContain("ContentProducer");
    write("tides.md", "# Tides\n\nThey rise.");
    await json("cards tides.md --out cards/ --theme mint --footer @night");
    expect(readdirSync(`${cwd}/cards`)).toEqual(["card-01.png", "card-02.png"]);

    const { request_id, message } = (await caller.post("/v1/tools/make_cards", { text: ARTICLE, footer: "@night" }))
      .body;
    expect(message).toContain("It makes 3 cards");
    expect(
      (await caller.post("/v1/tools/make_cards", { request_id, confirm_execution: request_id })).body.image_urls,
    ).toHaveLength(3);
  });

  it("labels a model's work in every format, and not our drawn covers", async ({ expect }) => {
    const [speech, dialogue] = [
      { text: "Low water.", voiceId: "studio" },
      { script: "A: One.\nA: Two.", voiceMapping: { A: "studio" } },
    ];
    const jobs = await Promise.all([
      ...["png", "jpeg", "webp"].map((format) =>
        caller.run("image", { prompt: "A buoy", model: "studio", output: { format } }),
      ),
      ...["wav", "mp3"].flatMap((format) => [
        caller.run("speech", { ...speech, format }),
        caller.run("dialogue", { ...dialogue, format }),
      ]),
    ]);
    const chapters = [{ title: "One", job: jobs.at(-1).id }];
    jobs.push(
      ...(await Promise.all(
        ["m4b", "mp3", "wav"].map((format) => caller.run("book", { title: "Tides", chapters, format })),
      )),
    );
    for (const job of jobs)
      expect(await tagsOf(job), job.outputs[0].url).toContain('"Label":"1","ContentProducer":"Night Press"');

    const corner = sharp(await download(jobs[0].outputs[0].url)).extract({ left: 824, top: 9, width: 191, height: 45 });
    const input = await corner.negate({ alpha: false }).png().toBuffer();
    expect((await execa("tesseract", ["-", "-", "--psm", "7"], { input })).stdout).toMatch(/A[Il]-generated/);
    const drawn = await caller.run("image", { prompt: "A buoy", model: "drawn", title: "Tides ✨" });
    expect(await tagsOf(drawn)).not.toContain("ContentProducer");
  });
});
