import { readFile, rm, writeFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { DAY_MS } from "@onetake/contracts";
import { filePrefix } from "@onetake/ledger";
import { expireJobsOnce } from "@onetake/worker";
import { afterAll, expect, it, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const [fast, slow] = [simulator.account("openai", { distinctReadings: true }), simulator.account("openai")];
const service = await startService(
  catalogueOf({ fast, slow: [slow, { concurrency: 1 }] }, { retention: { piecesDays: 1 } }),
);
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();
const [streamed, stored] = [vi.spyOn(service.storage, "stream"), vi.spyOn(service.storage, "putFile")];

const linesOf = (name: string, count: number) => Array.from({ length: count }, (_, at) => `A: ${name} line ${at}.`);
const requestFor = (lines: string[], more = {}) => ({
  script: lines.join("\n"),
  voiceMapping: { A: "fast", B: "slow", ...(lines.at(-1)!.startsWith("C") && { C: null }) },
  format: "mp3",
  ...more,
});
/** Only a long request is encoded as its lines come. */
const longRequestFor = (name: string) =>
  requestFor([...linesOf(name, 16), "B: This is held.", "B: This waits.", `C: ${"Not spoken. ".repeat(200)}`]);

const pathOf = (name: string) => join(service.folder, name.slice(0, 2), name);
async function filesOf({ id }: { id: string }, extension = "") {
  const names = await service.storage.list(filePrefix((await service.ledger.jobs.get(id))!.job));
  return names.filter((name) => name.endsWith(extension));
}
const linesRead = () => streamed.mock.calls.filter(([name]) => extname(name) === ".wav").length;

/** Runs a job, and counts the lines that were fetched: those to be encoded, and the first, for its label. */
async function record(request: Record<string, unknown>, by = caller) {
  streamed.mockClear();
  const receipt = await by.run("dialogue", request);
  expect(receipt.status).toBe("Succeeded");
  return { ...receipt, encoded: linesRead() };
}

it("encodes only the edit, however the other lines are reused, into a file that Chromium plays", async () => {
  const lines = linesOf("Edited", 6);
  const base = await record(requestFor(lines, { project: "show" }));
  const inProject = await record(requestFor(lines.with(2, "A: Two."), { project: "show" }));
  const reusing = await record(requestFor(lines.with(3, "A: Three."), { reuse: true }));
  const edited = await record(requestFor(lines.toSpliced(4, 0, "# Late\nA: Four."), { basedOn: base.id }));
  const louder = await record(requestFor(lines, { basedOn: base.id, loudness: -14 }));
  const stranger = await record(requestFor(lines, { reuse: true }), await service.caller());
  expect([base, inProject, reusing, edited, louder, stranger].map(({ encoded }) => encoded)).toEqual([
    6, 2, 2, 2, 6, 6,
  ]);

  await caller.request("DELETE", `/v1/jobs/${base.id}`);
  expect(await filesOf(base)).toEqual([]);
  const [index] = await filesOf(edited, ".clips");
  expect((await fetch(`${service.url}/files/${index}`)).status).toBe(404);

  const browser = await launchBrowser();
  const [audio, subtitles] = edited.outputs;
  const heard = await (
    await browser.newPage()
  )
    .evaluate(
      async (base64) => {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        const sound = await new OfflineAudioContext(1, 1, 44_100).decodeAudioData(bytes.buffer);
        const isLoud = (sample: number) => Math.abs(sample) > 0.02;
        return { seconds: sound.duration, lastSound: sound.getChannelData(0).findLastIndex(isLoud) / 44_100 };
      },
      (await download(audio.url)).toString("base64"),
    )
    .finally(() => browser.close());
  const lastEnd = Number([...String(await download(subtitles.url)).matchAll(/--> [\d:]*:([\d.]+)/g)].at(-1)![1]);
  expect(heard.seconds).toBeCloseTo(audio.duration, 2);
  expect(heard.lastSound).toBeCloseTo(lastEnd, 1);
});

it("encodes everything again, and gives the same file, when what was kept is damaged or gone", async () => {
  const request = requestFor(linesOf("Damaged", 3));
  let base = await record(request);
  const { sha256 } = base.outputs[0];
  const damages = [
    async (path: string) => writeFile(path, (await readFile(path)).fill(7, 5_000, 5_001)),
    (path: string) => rm(path),
    (path: string) => writeFile(path.replace(".mp3", ".clips"), "{"),
  ];
  for (const damage of damages) {
    await damage(pathOf(basename(base.outputs[0].url)));
    base = await record({ ...request, basedOn: base.id });
    expect([base.encoded, base.outputs[0].sha256]).toEqual([3, sha256]);
  }
});

it("leaves nothing of a job that is erased while its lines are being encoded", async () => {
  const release = slow.hold();
  const { putFile } = Object.getPrototypeOf(service.storage);
  const job = caller.submit("dialogue", longRequestFor("Erased"));
  await new Promise<void>((resolve) =>
    stored.mockImplementationOnce(async (name, path) => {
      const { id } = await job;
      await caller.post(`/v1/jobs/${id}/cancel`);
      release();
      await caller.settled(id);
      await caller.request("DELETE", `/v1/jobs/${id}`);
      await putFile.call(service.storage, name, path);
      resolve();
    }),
  );
  await expect.poll(async () => filesOf(await job)).toEqual([]);
});

it("encodes lines while another is still out, and keeps only an index, until the pieces expire", async () => {
  const release = slow.hold();
  streamed.mockClear();
  const job = await caller.submit("dialogue", longRequestFor("Early"));
  await expect.poll(() => filesOf(job, ".clips")).not.toEqual([]);
  release();
  expect((await caller.settled(job.id)).status).toBe("Succeeded");
  expect(linesRead()).toBe(19);
  const others = async () => (await filesOf(job)).map((name) => extname(name)).filter((each) => each !== ".wav");
  await expect.poll(async () => (await others()).sort()).toEqual([".clips", ".mp3", ".vtt"]);

  service.clock.aheadMs += 2 * DAY_MS;
  while (await expireJobsOnce(service));
  await expect.poll(async () => (await others()).sort()).toEqual([".mp3", ".vtt"]);
});
