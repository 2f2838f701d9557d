/** A creator's data and folder, as the release of format 2 left them. `release/capture-creator.ts` made them. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspectAudio } from "@onetake/media";
import Parser from "rss-parser";
import { afterAll, describe, expect, it } from "vitest";
import { openCreatorAccounts, PUBLIC_URL } from "../release/accounts.ts";
import { COMMANDS, INPUTS } from "../release/creator-work.ts";
import { dataOf, factsOf, openReleased } from "../release/open.ts";
import { startSimulator } from "../simulator/index.ts";
import { download, Http } from "../support/http.ts";
import { workspacesFor } from "../support/workspace.ts";

const { key, usage, jobs, tombstones, drafts, draftIds, upload } = factsOf(2);
const idOf = (name) => jobs[name].receipt.id;

async function open(options = {}) {
  const simulator = await startSimulator();
  const { accounts, ...settings } = openCreatorAccounts(simulator);
  accounts.main.fail("no_credit", { times: Infinity });
  const opened = await openReleased(2, { ...settings, ...options });
  afterAll(() => opened.service.stop().then(simulator.stop));
  /** What any account has billed that holds this word. */
  const bought = (word: string) =>
    Object.values(accounts).flatMap(({ bills }) => bills.flatMap(({ text }) => (text.includes(word) ? text : [])));
  return { ...opened, accounts, bought, caller: new Http(opened.service.url, key) };
}

describe("what was stored", async () => {
  const { service, accounts, caller, bought, follow, expectWholeFiles } = await open({ publicUrl: PUBLIC_URL });
  const posts = async () => (await new Parser().parseURL(`${service.url}/feeds/show.xml`)).items;

  it.for(Object.keys(jobs))("%s has its receipt, history and files, and a replay finds it", async (name) => {
    const { kind, request, receipt, events } = jobs[name];
    const found = request
      ? await new Http(service.url, jobs[name].key).submit(kind, request)
      : (await caller.get(`/v1/jobs?requestId=${encodeURIComponent(receipt.requestId)}`)).body.jobs[0];
    expect(found).toMatchObject(receipt);
    expect(await caller.events(receipt.id)).toEqual(events);
    await expectWholeFiles(receipt);
  });

  it.for(Object.keys(tombstones))("the tombstone of %s answers a replay", async (name) => {
    const { kind, request, receipt } = tombstones[name];
    expect(await caller.submit(kind, request)).toMatchObject({ ...receipt, input: null, outputs: [] });
    expect((await caller.get(`/v1/jobs/${receipt.id}`)).status).toBe(404);
  });

  it("has its usage, to which no replay has added", async () => {
    expect((await service.admin.get("/v1/usage")).body).toMatchObject(usage);
  });

  it("has its drafts, and serves the post's audio in the feed", async () => {
    expect((await caller.get("/v1/drafts")).body.drafts).toMatchObject(drafts);
    const items = await posts();
    expect(items).toMatchObject([{ guid: draftIds.post }]);
    expect(await follow(items[0].enclosure.url)).toEqual(await follow(jobs["post audio"].receipt.outputs[0].url));
    expect((await caller.post(`/v1/drafts/${draftIds.post}/publish`, {})).body.id).toBe(idOf("publish"));
  });

  it("publishes the draft once it is approved", async () => {
    await service.startWorkers();
    await service.admin.post(`/v1/admin/drafts/${draftIds.draft}/approve`);
    const { id } = (await caller.post(`/v1/drafts/${draftIds.draft}/publish`, {})).body;
    expect((await caller.settled(id)).status).toBe("Succeeded");
    expect((await posts()).map(({ guid }) => guid)).toEqual([draftIds.draft, draftIds.post]);
  });

  it("draws from the upload", async () => {
    expect((await caller.get("/v1/files")).body.files).toMatchObject([upload]);
    const job = await caller.run("image", { prompt: "From it", model: "studio", references: [upload.id] });
    expect([job.status, accounts.studio.references.map(({ length }) => length)]).toEqual(["Succeeded", [upload.bytes]]);
  });

  it("has bought nothing for a tombstone", () => {
    expect(["greeting", "leaflet", "list"].flatMap(bought)).toEqual([]);
  });
});

describe("what was bought", async () => {
  // The commands follow the links in receipts, so this service has no public address.
  const { service, caller, bought, expectWholeFiles } = await open();
  const workspace = workspacesFor(service.url, key);

  it("plays nothing of a rejected base before any worker runs", async () => {
    const hangUp = new AbortController();
    async function hearsAudio() {
      const { streamUrl } = await caller.job(idOf("stuck on rejected base"));
      if (!streamUrl) return false;
      const response = await fetch(`${streamUrl}&format=pcm`, { signal: hangUp.signal });
      return response.ok && !(await response.body.getReader().read()).done;
    }
    const heard = hearsAudio().catch(() => false);
    // A stream may rightly wait in silence. It gets as long as three finished jobs take to play, one after another.
    for (const name of ["good base", "episode 1", "sequel 1"])
      await download(`${(await caller.job(idOf(name))).streamUrl}&format=pcm`);
    hangUp.abort();
    expect(await heard).toBe(false);
  });

  it("frees the stuck jobs, and buys only the lines that were rejected", async () => {
    await service.startWorkers();
    for (const id of [idOf("stuck on good base"), idOf("stuck on rejected base")]) {
      await expect.poll(() => caller.job(id)).toMatchObject({ status: "Succeeded" });
      await expectWholeFiles(await caller.job(id));
    }
    expect([bought("good"), bought("rejected").sort()]).toEqual([
      [],
      ["First rejected line.", "Second rejected line."],
    ]);
    expect((await caller.get("/v1/usage")).body.total).toMatchObject({ reserved: 0 });
  });

  it("comes to know the words of the stored jobs", async () => {
    const quote = async (name) => {
      const { kind, request, receipt } = jobs[name];
      const again = { ...(request ?? receipt.input), requestId: "again", reuse: true };
      return (await caller.post(`/v1/jobs/${kind}`, again)).body.calls;
    };
    await expect.poll(() => Promise.all(["sequel 1", "post audio", "keyless"].map(quote))).toEqual([0, 0, 0]);
  });

  describe.concurrent("in the creator's folder", () => {
    const released = join(dataOf(2), "work");
    const filesIn = (folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    /** An MP3 that is joined again has other frames than the release gave it. Each reading has a length of its own. */
    async function contentOf(path: string) {
      const bytes = readFileSync(path);
      return path.endsWith(".mp3") ? (await inspectAudio(bytes)).duration : bytes.toString("base64");
    }
    const mediaIn = (folder) =>
      Promise.all(
        filesIn(folder)
          .filter((name) => /\.(mp3|wav|jpg)$/.test(name))
          .map(async (name) => [name, await contentOf(join(folder, name))]),
      );

    /** Runs a work's command in a copy of the folder, and checks that it buys nothing and changes no audio or picture. */
    async function rerun(expect, work: string, words: string = COMMANDS[work]) {
      const copy = workspace();
      cpSync(released, copy.cwd, { recursive: true });
      async function run() {
        const { exitCode, stderr } = await copy.run(words);
        expect(exitCode, stderr).toBe(0);
      }
      await run();
      expect(bought(work)).toEqual([]);
      expect(await mediaIn(copy.cwd)).toEqual(await mediaIn(released));
      return {
        read: copy.read,
        sideFiles: filesIn(copy.cwd).filter((name) => name.startsWith(work) && /\.onetake-\w+\.json$/.test(name)),
        async edit(input: string, from: string, to: string) {
          copy.write(input, INPUTS[input].replace(from, to));
          await run();
        },
      };
    }

    it.for(["greeting", "leaflet", "list"])("keeps the saved %s, whose job has expired", async (work, { expect }) => {
      await rerun(expect, work);
    });

    it("keeps each dialogue's own readings, and buys one line for one edit", async ({ expect }) => {
      const sequel = await rerun(expect, "sequel");
      const { edit, read, sideFiles } = await rerun(expect, "episode");
      await edit("episode.txt", "ends", "stops");
      expect(bought("episode")).toEqual(["The episode stops."]);
      // Each reading has a length of its own, so the cues show that the shared line and the retaken one are as they were.
      const firstCues = (vtt) =>
        String(vtt)
          .match(/.+ --> .+/g)
          .slice(0, 2);
      expect(firstCues(read("episode.vtt"))).toEqual(firstCues(readFileSync(join(released, "episode.vtt"))));
      expect([...sequel.sideFiles, ...sideFiles]).toEqual([]);
    });

    it("keeps a book's voice without being told it, and buys one paragraph for one edit", async ({ expect }) => {
      await rerun(expect, "book");
      const { edit, sideFiles } = await rerun(expect, "book", COMMANDS.book.replace(" --voice reader", ""));
      await edit("book.md", "rain", "snow");
      expect([bought("book"), sideFiles]).toEqual([["The book has snow."], []]);
    });

    it("keeps a sheet's files, and buys one row for one edit", async ({ expect }) => {
      const { edit, sideFiles } = await rerun(expect, "sheet");
      await edit("sheet.csv", "says two", "says more");
      expect([bought("sheet"), sideFiles]).toEqual([["The sheet says more."], []]);
    });
  });
});
