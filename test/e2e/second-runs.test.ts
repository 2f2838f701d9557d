/** What the commands buy when they are run again, with nothing but the service to remember the first run. */
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

const simulator = await startSimulator();
const names = ["first", "mover", "pruner", "outage", "anew", "broken", "suspect"];
const accounts = Object.fromEntries(
  names.map((name) => [name, simulator.account("openai", { distinctReadings: true })]),
);
const service = await startService(catalogueOf(accounts));
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();
const workspace = workspacesFor(service.url, caller.key);
const bought = (voice) =>
  accounts[voice].bills
    .splice(0)
    .map(({ text }) => text)
    .sort();

describe.concurrent("a second run", () => {
  it("lists the suspect lines, and buys only those with --retake suspect", async ({ expect }) => {
    const { run, write } = workspace();
    write("odd.txt", "A: Plain turn.\nA: Odd turn.");
    write("odd.md", "# One\n\nPlain paragraph.\n\n# Two\n\nOdd paragraph.");
    write("odd.csv", "text,prompt\nPlain row.,\nOdd row.,\n,a kettle");
    const commands = [
      "dialogue odd.txt -o odd.wav --voice A=suspect",
      "narrate odd.md -o book --format wav --voice suspect",
      "batch odd.csv -o rows --model suspect --voice suspect",
      "say Odd. -o said.wav --voice suspect",
    ];
    const runAll = (more) => Promise.all(commands.map(async (words) => (await run(`${words} --yes${more}`)).stderr));
    accounts.suspect.fail("long_pause", { match: "Odd", times: 4 });
    const told = await runAll("");
    expect(told).toEqual(commands.map(() => expect.stringMatching(/at 0:0\d has a long silence/)));
    expect(told[0]).toMatch(/Turn 2 at 0:01.*--retake suspect/s);
    bought("suspect");
    expect((await runAll(" --retake suspect")).join()).not.toContain("long silence");
    expect(bought("suspect")).toEqual(["Odd paragraph.", "Odd row.", "Odd turn.", "Odd."]);
  });

  it("buys one line for one edit, in another folder and under other names", async ({ expect }) => {
    const runAll = async (name, last) => {
      const { json, write } = workspace();
      write(`${name}.txt`, `A: Said one.\nA: Said ${last}.`);
      write(`${name}.md`, `Read one.\n\nRead ${last}.`);
      write(`${name}.csv`, `text\nRow one.\nRow ${last}.`);
      const commands = [`dialogue ${name}.txt --voice A=`, `narrate ${name}.md --voice `, `batch ${name}.csv --voice `];
      await Promise.all(commands.map((words, at) => json(`${words}mover -o out${at || ".wav"} --yes`)));
      return bought("mover");
    };
    expect(await runAll("draft", "two")).toHaveLength(6);
    expect(await runAll("final", "three")).toEqual(["Read three.", "Row three.", "Said three."]);
    expect((await workspace().run("projects")).stdout).toMatch(/draft\n.*final/s);
  });

  it("keeps a pruned book's files, and buys only the chapter that differs from its file", async ({ expect }) => {
    const { cwd, run, write } = workspace();
    const bookOf = (word) => write("pruned.md", `# One\n\nAlpha.\n\n# Two\n\n${word}.`);
    for (const word of ["Beta", "Gamma"]) {
      bookOf(word);
      await run("narrate pruned.md -o book --voice pruner --subtitles srt --yes");
    }
    await run("jobs prune --project pruned --yes");
    bought("pruner");
    const narrate = "narrate pruned.md -o book --subtitles srt";
    expect(await run(narrate)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("02 Two.mp3") });
    bookOf("Beta");
    await run(`${narrate} --yes`);
    expect([bought("pruner"), readdirSync(join(cwd, "book")).length]).toEqual([["Beta.", "Two"], 4]);
  });

  it("takes a book up after an outage, whose failed job then needs nobody, and leaves its subtitles", async ({
    expect,
  }) => {
    const { cwd, run, write } = workspace();
    write("outage.txt", "Before.\n\nDuring.");
    accounts.outage.fail("no_credit", { match: "During" });
    const narrate = "narrate outage.txt -o book --voice outage --yes";
    const { stdout } = await run(`${narrate} --subtitles srt --json`);
    const outages = async () => (await service.admin.get("/v1/admin/jobs?outage=true&project=outage")).body.jobs;
    expect(await outages()).toHaveLength(1);
    await run(`${narrate} --subtitles srt`);
    expect(await outages()).toEqual([]);
    await run(`jobs retry ${JSON.parse(stdout).jobs[0].id} --yes`);
    await run(narrate);
    expect([bought("outage"), readdirSync(join(cwd, "book"))]).toEqual([
      ["Before.", "During."],
      ["01 outage.mp3", "01 outage.srt"],
    ]);
  });

  it("buys anew for --fresh and for a new --request-id, but once through Ctrl-C", async ({ expect }) => {
    const { cwd, run, json } = workspace();
    const say = "say Again. --voice anew -o a.wav --yes";
    await run(say);
    const release = accounts.anew.hold();
    const cut = run(`${say} --fresh`);
    await expect.poll(() => accounts.anew.bills).toHaveLength(2);
    cut.kill("SIGINT");
    await cut;
    release();
    const { job } = await json(`${say} --fresh`);
    renameSync(join(cwd, "a.wav"), join(cwd, "kept.wav"));
    expect([(await json(say)).job.id, bought("anew").length]).toEqual([job.id, 2]);
    rmSync(join(cwd, "a.wav"));
    for (const more of ["--fresh", "--request-id new", "--request-id new"]) await json(`${say} ${more}`);
    expect([bought("anew").length, readdirSync(cwd).sort()]).toEqual([2, [".onetake", "a.wav", "kept.wav"]]);
  });

  it("carries a new take on after a failure or a doubt, and buys none of it twice", async ({ expect }) => {
    const { run, write } = workspace();
    write("broken.txt", "A: Left.\nA: Right.");
    const dialogue = "dialogue broken.txt --voice A=broken -o b.wav --yes";
    await run(dialogue);
    bought("broken");
    accounts.broken.fail("content_refused", { match: "Right." });
    const codes = [(await run(`${dialogue} --retake 1,2`)).exitCode, (await run(`${dialogue} --retake 1,2`)).exitCode];
    expect([codes, bought("broken")]).toEqual([
      [1, 0],
      ["Left.", "Right."],
    ]);

    accounts.broken.fail("reset_after", { match: "Right." });
    for (let runs = 0; runs < 2; runs++) expect((await run(`${dialogue} --fresh`)).exitCode).toBe(3);
    expect(bought("broken")).toEqual(["Left.", "Right."]);
  });
});
