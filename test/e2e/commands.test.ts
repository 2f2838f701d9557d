import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Onetake } from "@onetake/client";
import { serveOnLoopback } from "@onetake/testing/loopback";
import sharp from "sharp";
import { afterAll, describe, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { ADMIN_KEY } from "../support/http.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/dialogue.txt");

const simulator = await startSimulator();
const names = ["studio", "cast", "slow", "flaky", "painter"];
const accounts = Object.fromEntries(names.map((name) => [name, simulator.account("openai")]));
const service = await startService(catalogueOf(accounts));
afterAll(() => service.stop().then(simulator.stop));
const { key } = await new Onetake({ url: service.url, key: ADMIN_KEY }).createKey({ tenant: "cli", name: "Tests" });
const client = new Onetake({ url: service.url, key });

const workspace = workspacesFor(service.url, key);

describe.concurrent("commands", () => {
  it.for(["usage --admin", "usage --admin --csv", "--help"])(
    "ends %s quietly if its reader has left",
    async (words, { expect }) => {
      const running = workspace().run(words);
      running.stdout.destroy();
      expect(await running).toMatchObject({ exitCode: 0, stderr: "" });
    },
  );

  it("records the example script, then buys only edits and retakes", async ({ expect }) => {
    const { run, json, read, write } = workspace();
    const bought = () => accounts.cast.bills.splice(0).map(({ text }) => text);
    const script = readFileSync(EXAMPLE, "utf8");
    const unskipped = "dialogue ep.txt -o out/ep.wav --voice 旁白=cast --voice 司机=cast --voice 女孩＝cast --yes";
    const command = `${unskipped} --skip 音效`;
    write("ep.txt", script);
    expect(await run(unskipped)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/line 2.*--skip/is) });

    expect((await json(command)).files).toEqual(["out/ep.wav", "out/ep.vtt"]);
    expect(read("out/ep.vtt").toString()).toMatch(/^WEBVTT.*灯塔/s);
    expect(bought()).toHaveLength(6);

    write("ep.txt", script.replace("罚款", "道歉"));
    expect((await run(command)).stderr).toMatch(/1 to record, 5 kept, 1 skipped.\n +turn 5 +line 5 +\[司机\]/);
    expect(bought()).toEqual(["十年？那你可得准备好道歉。"]);

    await run(`${command} --retake 3`);
    const { job } = await json(`${command} --retake 3`);
    expect(bought()).toEqual(Array(2).fill("去哪儿？这趟只到灯塔。"));
    expect((await json(command)).job.id).toBe(job.id);

    await client.delete(job.id);
    expect((await json(command)).job.status).toBe("Succeeded");
    expect(bought()).toEqual([]);
  });

  it("buys nothing twice after Ctrl-C, and anew only when the job and the file are both gone", async ({ expect }) => {
    const { cwd, run, json, read } = workspace();
    const command = "say Patience --voice slow -o a.mp3 --yes";
    const release = accounts.slow.hold();
    const first = run(command);
    await expect.poll(() => accounts.slow.stats.requests).toBe(1);
    first.kill("SIGINT");
    await first;
    release();
    const { job } = await json(command);
    expect([read("a.mp3").length, job.outputs[0].mediaType]).toEqual([job.outputs[0].bytes, "audio/mpeg"]);
    expect(accounts.slow.bills).toHaveLength(1);

    await client.delete(job.id);
    expect([(await json(command)).files, accounts.slow.bills.length]).toEqual([["a.mp3"], 1]);
    rmSync(join(cwd, "a.mp3"));
    expect((await json(command)).files).toEqual(["a.mp3"]);
    expect(accounts.slow.bills).toHaveLength(2);
  });

  it("says a text at a speed, with its words pronounced as asked", async ({ expect }) => {
    const { json } = workspace();
    const { job } = await json("say SQL --voice studio --speed 1.5 --pronounce SQL=sequel -o a.wav --yes");
    expect(job.input).toMatchObject({ speed: 1.5, pronunciations: { SQL: "sequel" } });
  });

  it("keeps the picture under a new title, in the format of the file's name", async ({ expect }) => {
    const { json, read } = workspace();
    await json("draw Harbour --model painter --title One -o cover.png --yes");
    await json("draw Harbour --model painter --title Two -o cover.JPG --yes");
    const formats = ["cover.png", "cover.JPG"].map(async (name) => (await sharp(read(name)).metadata()).format);
    expect(await Promise.all(formats)).toEqual(["png", "jpeg"]);
    expect(accounts.painter.bills).toHaveLength(1);
  });

  it("tells failed from uncertain, and prints a next command that works", async ({ expect }) => {
    const { run, json } = workspace();
    const command = "say Again --voice flaky -o a.wav --yes";
    accounts.flaky.fail("no_credit");
    const failed = await run(command);
    expect(failed.exitCode).toBe(1);

    accounts.flaky.fail("reset_after");
    const doubtful = await run(`${/onetake (jobs retry \w+)/.exec(failed.stderr)![1]} --yes`);
    expect(doubtful.exitCode).toBe(3);
    expect((await run(command.replace("a.wav", "b.mp3"))).exitCode).toBe(3);

    const resend = /onetake (jobs recover \w+ --resend)/.exec(doubtful.stderr)![1];
    expect((await run(resend)).exitCode).toBe(2);
    expect((await run(`${resend} --yes --admin`)).exitCode).toBe(0);
    expect((await json(command)).files).toEqual(["a.wav"]);
    expect(accounts.flaky.bills.map(({ text }) => text)).toEqual(["Again", "Again"]);
  });

  it.for([
    ["say Unbought -o a.wav", "Add --yes"],
    ["say Unbought -o a.ogg --yes", ".wav or .mp3"],
    ["say Unbought -o .onetake/url/a.wav --yes", "Cannot write"],
    ["say Unbought --request-id  -o a.wav --yes", "requestId is blank"],
    ["say Unbought --yes", "--out"],
    ["draw Unbought --size big -o a.png --yes", "1200x1600"],
  ])("refuses `%s`", async ([command, message], { expect }) => {
    expect(await workspace().run(command)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
    expect(JSON.stringify(await client.list())).not.toContain("Unbought");
  });

  it("holds a chosen request ID to its content, and prints text without its escapes", async ({ expect }) => {
    const { run, json } = workspace();
    const options = "--voice studio -o a.wav --request-id mine --yes";
    const { job } = await json(`say Red\x1b[31m ${options}`);
    expect(await run(`say Blue ${options}`)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(job.id) });
    const { stdout } = await run("jobs list --request-id mine");
    expect(stdout).toContain("Red\uFFFD[31m");
    expect((await run("jobs list --request-id mine --admin")).stdout).toBe(stdout);
    expect((await run(`jobs show ${job.id}`)).stdout).toContain(job.outputs[0].url);
  });

  it("makes, lists and revokes a key", async ({ expect }) => {
    const { run, json } = workspace();
    const { stdout: made } = await run("keys create Backend --tenant shop");
    const { id } = (await json("keys list")).keys.find(({ tenant }) => tenant === "shop");
    expect((await run(`keys revoke ${id}`)).stdout).toContain("revoked");
    expect(made).toMatch(/^otk_\S+$/);
    expect((await run("jobs list", { ONETAKE_KEY: made })).exitCode).toBe(2);
  });

  it("keeps the folder's key from another service, and says when none is up", async ({ expect }) => {
    const { cwd, run } = workspace();
    let requests = 0;
    const other = await serveOnLoopback((_, response) => response.end(String(requests++)));
    expect((await run("jobs list", { ONETAKE_URL: other.url })).stderr).toContain("Set ONETAKE_KEY");
    await other.stop();
    expect(requests).toBe(0);
    rmSync(join(cwd, ".onetake"), { recursive: true });
    expect((await run("jobs list")).stderr).toContain("Run `onetake up`");
  });
});

it("breaks a title at a typed \\n", async ({ expect }) => {
  const { job } = await workspace().json("draw rain -o a.png --model studio --title a\\nb --yes");
  expect((await client.get(job.id)).input.title).toBe("a\nb");
});
