import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import sharp from "sharp";
import { afterAll, expect, it } from "vitest";
import { workbookOf } from "../../services/cli/test/workbook-support.ts";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { twoColours } from "../support/pictures.ts";
import { ONETAKE } from "../support/processes.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const studio = simulator.account("openai", { distinctPictures: true });
const service = await startService(catalogueOf({ studio }));
const root = mkdtempSync(join(tmpdir(), "onetake-test-"));
afterAll(async () => {
  await service.stop().then(simulator.stop);
  rmSync(root, { recursive: true });
});

/** A person with a folder and a tenant of their own. */
async function creator(of = service, policy = {}) {
  const cwd = mkdtempSync(join(root, "creator-"));
  const env = { ONETAKE_URL: of.url, ONETAKE_KEY: (await of.caller(policy)).key };
  function start(sheet: string | Uint8Array, ...flags: string[]) {
    writeFileSync(join(cwd, "lines.csv"), sheet);
    const args = [ONETAKE, "batch", "lines.csv", "--out", "out", ...flags];
    return execa(process.execPath, args, { cwd, env, extendEnv: false, reject: false, stdin: "ignore" });
  }
  async function run(sheet: string | Uint8Array, ...flags: string[]) {
    const before = studio.bills.length;
    const result = await start(sheet, ...flags);
    const bought = studio.bills.slice(before).map(({ text }) => text);
    return { ...result, bought: bought.sort() };
  }
  return { start, run, cwd, out: (name = "") => join(cwd, "out", name) };
}

it("makes the example's files with the built-in provider", async ({ onTestFinished }) => {
  const builtin = await startService();
  onTestFinished(builtin.stop);
  const { run, out } = await creator(builtin);
  const { stdout, exitCode } = await run(readFileSync(join(import.meta.dirname, "../../examples/lines.csv"), "utf8"));
  expect({ stdout, exitCode }).toEqual({ stdout: "4 of 4 files ready, 4 new jobs. See out/manifest.csv", exitCode: 0 });
  expect(readdirSync(out()).sort()).toEqual(["manifest.csv", "noodles.mp3", "poster.png", "welcome.mp3", "欢迎.wav"]);
});

it("reports every bad row, and buys nothing then or without consent", async () => {
  const { run, out } = await creator();
  const bad = await run("name,text,voice\na,Fine,\nb,Hi,nobody\nA,Ho,\n", "--yes");
  expect(bad).toMatchObject({ exitCode: 2, bought: [], stderr: expect.stringMatching(/^Row 3: voiceId.*\nRow 4: /) });
  expect(existsSync(out())).toBe(false);
  expect(await run("text\nFine")).toMatchObject({ bought: [], stderr: expect.stringContaining("--yes") });
});

it("buys only what is new after an edit, a rename and a reorder", async () => {
  const { run, out } = await creator();
  expect((await run("name,text\na,One\nb,Two\nc,One\nd,Four", "--yes")).bought).toEqual(["Four", "One", "Two"]);
  const [untouched, whole] = [statSync(out("a.wav")).ino, readFileSync(out("c.wav"))];
  writeFileSync(out("c.wav"), "damaged");

  expect((await run("name,text\nz,Two\nc,One\na,One\nd,Five", "--yes")).bought).toEqual(["Five"]);
  expect(readFileSync(out("z.wav")).equals(readFileSync(out("b.wav")))).toBe(true);
  expect(readFileSync(out("c.wav")).equals(whole)).toBe(true);
  expect(statSync(out("a.wav")).ino).toBe(untouched);
});

it("keeps the paid picture and speech when the title and format change, and replays that", async () => {
  const { run, out } = await creator();
  const sheet = (format: string, title: string) => `name,text,format,prompt,title\na,Hi,${format}\nb,,,Fog,${title}`;
  expect((await run(sheet("wav", "First"), "--yes")).bought).toEqual(["Fog", "Hi"]);
  const retake = await run(sheet("mp3", "Second"), "--json");
  expect(retake).toMatchObject({ exitCode: 0, bought: [] });
  const { rows } = JSON.parse(retake.stdout);
  expect(rows).toMatchObject([
    { file: "a.mp3", charged: 0 },
    { file: "b.png", charged: 0 },
  ]);

  rmSync(out(), { recursive: true });
  expect(JSON.parse((await run(sheet("mp3", "Second"), "--json")).stdout)).toMatchObject({ newJobs: 0, rows });
});

it("saves a picture in the format that its row asks for, from the one that was bought", async () => {
  const { run, out } = await creator();
  expect((await run("name,prompt\nA0,red shoe", "--yes")).bought).toEqual(["red shoe"]);
  const { stdout, bought } = await run("name,prompt,format\nA0.jpg,red shoe,jpg\nA1,red shoe,webp", "--json");
  const jpeg = readFileSync(out("A0.jpg"));
  expect(bought).toEqual([]);
  expect(jpeg.toString("hex", 0, 3)).toBe("ffd8ff");
  expect(readFileSync(out("A1.webp")).toString("latin1", 8, 12)).toBe("WEBP");
  const sha256 = createHash("sha256").update(jpeg).digest("hex");
  expect(JSON.parse(stdout).rows).toMatchObject([{ file: "A0.jpg", sha256 }, { file: "A1.webp" }]);
});

it("buys no hidden row, and says so in the summary", async () => {
  const { run } = await creator();
  const workbook = workbookOf([{ rows: [["text"], ["Shown"], ["Hidden"]], marks: { 3: 'hidden="1"' } }]);
  expect(await run(workbook, "--yes")).toMatchObject({
    bought: ["Shown"],
    stdout: "1 of 1 file ready, 1 new job. Left out: hidden row 3. See out/manifest.csv",
  });
});

it("takes up failed rows at their price, and never an uncertain one", async () => {
  const { run, out } = await creator();
  const sheet = "name,text\na,Good\nb,Refused\nc,Lost";
  studio.fail("no_credit", { match: "Refused" });
  studio.fail("reset_after", { match: "Lost" });
  const first = await run(sheet, "--yes");
  expect(first).toMatchObject({ exitCode: 3, bought: ["Good", "Lost"] });
  expect(first.stderr).toMatch(
    /Row 3 \(b\): Failed.*run this again.*Row 4 \(c\): Uncertain.*onetake jobs recover job_/s,
  );
  expect(readFileSync(out("manifest.csv"), "utf8")).toMatch(/"a.wav","Succeeded".*"Failed".*"Uncertain"/s);

  expect(await run(sheet)).toMatchObject({ exitCode: 2, bought: [], stderr: expect.stringContaining("1 new job") });
  expect(await run(sheet, "--retry", "--yes")).toMatchObject({ exitCode: 3, bought: ["Refused"] });
  expect(existsSync(out("b.wav"))).toBe(true);
});

it("picks up after Ctrl-C without buying again", async () => {
  const { start, run, out } = await creator();
  const before = studio.bills.length;
  const release = studio.hold();
  const first = start("text\nSlow", "--yes");
  await expect.poll(() => existsSync(out("manifest.csv")), { timeout: 20_000 }).toBe(true);
  first.kill("SIGINT");
  expect((await first).exitCode).toBe(130);
  release();
  expect((await run("text\nSlow")).stdout).toContain("1 of 1 file ready, 0 new jobs");
  expect(studio.bills.length - before).toBe(1);
});

it("says why it waits, and collects what was paid for although the budget is full", async () => {
  const tenant = crypto.randomUUID();
  const { start, run, out } = await creator(service, { tenant, review: true, budget: { period: "day", maxJobs: 1 } });
  const sheet = "name,text\na,Within\nb,Beyond";
  const first = start(sheet, "--yes");
  const held = async () => (await service.admin.get(`/v1/admin/jobs?stage=awaiting_review&tenant=${tenant}`)).body.jobs;
  await expect.poll(held).toHaveLength(1);
  first.kill("SIGINT");
  await first;

  const second = start(sheet, "--yes");
  expect(String(await once(second.stderr, "data"))).toContain("Waiting for the admin's review");
  await service.admin.post(`/v1/admin/jobs/${(await held())[0].id}/approve`);
  await second;
  expect(await run(sheet, "--yes")).toMatchObject({
    exitCode: 1,
    bought: [],
    stderr: expect.stringMatching(/^Row 3.*budget/),
  });
  expect([existsSync(out("a.wav")), existsSync(out("b.wav"))]).toEqual([true, false]);
});

it("makes each row's photo into a picture of any size and weight, and refits it for free", async () => {
  const { run, cwd, out } = await creator();
  mkdirSync(join(cwd, "照片"));
  for (const colour of ["red", "lime"])
    await twoColours(colour)
      .jpeg()
      .toFile(join(cwd, "照片", `${colour}.jpg`));
  const sheet = "名称,提示词,参考图\na,On marble,照片/red.jpg\nb,On marble,照片\\lime.jpg\n";
  const flags = ["--format", "jpg", "--max-bytes", "20kB", "--yes", "--size"];
  expect(await run(`${sheet}c,On marble,照片/none.jpg\n`, ...flags, "900x300")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/4.*no such file/),
    bought: [],
  });
  expect((await run(sheet, ...flags, "900x300")).bought).toHaveLength(2);
  expect(await run(sheet, ...flags, "500x500")).toMatchObject({ exitCode: 0, bought: [] });
  const [a, b] = ["a.jpg", "b.jpg"].map((name) => readFileSync(out(name)));
  expect([await sharp(a).metadata(), a.length <= 20_000, a.equals(b)]).toMatchObject([
    { format: "jpeg", width: 500, height: 500 },
    true,
    false,
  ]);
});
