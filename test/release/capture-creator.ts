/**
 * Has a release store a creator's work, and keeps the folder that its commands left, for `e2e/released-format-2.test.ts`:
 *   node scripts/run.js test/release/capture-creator.ts RELEASE/dist/onetake.js test/release/format-N
 */
import { cp, mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { until } from "@onetake/testing/until";
import { execa } from "execa";
import { startSimulator } from "../simulator/index.ts";
import { picture } from "../simulator/media.ts";
import { newCaller } from "../support/http.ts";
import { openCreatorAccounts } from "./accounts.ts";
import { COMMANDS, INPUTS } from "./creator-work.ts";
import { startRecorder } from "./recorder.ts";
import { describeJobs, startRelease, type StoredJob } from "./release.ts";

const [program, out] = process.argv.slice(2).map((path) => resolve(path));
const signal = AbortSignal.timeout(120_000);
const { accounts, ...settings } = openCreatorAccounts(await startSimulator());
const release = await startRelease(program, settings);
const { admin } = release;
const recorder = await startRecorder(release.url);
const caller = await newCaller(release.url, { tenant: "书店" });
const reviewed = await newCaller(release.url, { tenant: "书店", review: true });
const key = caller.key!;
const work = join(release.folder, "work");
const jobs: Record<string, StoredJob> = {};

const findJob = async (requestId: string) =>
  (await caller.get(`/v1/jobs?requestId=${encodeURIComponent(requestId)}`)).body.jobs[0];
const seen = (id: string, type: string) => until(signal, async () => (await caller.events(id, type)).length > 0, 50);

/** Runs a command, and names its jobs `NAME 1`, `NAME 2` and so on. */
async function run(name: string, words: string = COMMANDS[name]) {
  const env = { ONETAKE_URL: recorder.url, ONETAKE_KEY: key };
  await execa(process.execPath, [program, ...words.split(" ")], { cwd: work, env, extendEnv: false, input: "" });
  for (const [at, { kind, request }] of recorder.confirmed.splice(0).entries())
    jobs[`${name} ${at + 1}`] = { id: (await findJob(request.requestId)).id, key, kind, request };
}

async function submit(name: string, kind: string, fields: object, by = caller) {
  const request = { requestId: name, ...fields };
  const { id } = await by.submit(kind, request);
  jobs[name] = { id, key: by.key!, kind, request };
  return id;
}

/** Retention reaches every finished job, so these are made before the others. */
async function storeTombstones() {
  for (const name of ["greeting", "leaflet", "list"]) await run(name);
  await release.reload({ retention: { jobsDays: 0.00001 } });
  for (const { id } of Object.values(jobs))
    await until(signal, async () => (await caller.get(`/v1/jobs/${id}`)).status === 404, 50);
  await release.reload({});
  const tombstones = {};
  for (const [name, { kind, request }] of Object.entries(jobs)) {
    tombstones[name] = { kind, request, receipt: await caller.submit(kind, { ...request }) };
    delete jobs[name];
  }
  return tombstones;
}

/** Each reading of the same words has a length of its own. */
async function storeCommands() {
  await run("episode");
  accounts.studio.options.secondsPerChar = 0.007;
  await run("retake", `${COMMANDS.episode} --retake 2`);
  accounts.studio.options.secondsPerChar = 0.015;
  await run("sequel");
  accounts.studio.options.secondsPerChar = 0;
  await run("book");
  await run("sheet");
}

async function storeDrafts() {
  const draftOf = async (name: string) => {
    const audio = await submit(`${name} audio`, "speech", { text: `A ${name}.`, voiceId: "studio", format: "mp3" });
    await caller.settled(audio);
    return (await caller.post("/v1/drafts", { platform: "show", title: name, content: "Notes", audio })).body.id;
  };
  const [draft, post] = [await draftOf("draft"), await draftOf("post")];
  await admin.post(`/v1/admin/drafts/${post}/approve`);
  const { id } = await caller.settled((await caller.post(`/v1/drafts/${post}/publish`, {})).body.id);
  jobs.publish = { id, key, kind: "publish" };
  return { draft, post };
}

async function storeKeylessSpeech() {
  const body = { model: "tts-1", voice: "studio", input: "No key.", response_format: "wav" };
  const { headers } = await caller.post("/openai/v1/audio/speech", body);
  jobs.keyless = { id: headers.get("x-request-id")!, key, kind: "speech" };
}

/** The release leaves a job Pending for ever if it falls back to a voice in which its base has all of its lines. */
async function storeStuckJobs() {
  accounts.main.fail("no_credit", { times: Infinity });
  for (const name of ["good", "rejected"]) {
    const lines = { script: `A: First ${name} line.\nA: Second ${name} line.`, format: "mp3", gapSeconds: 0 };
    const by = name === "good" ? caller : reviewed;
    const base = await submit(`${name} base`, "dialogue", { ...lines, voiceMapping: { A: "spare" } }, by);
    await seen(base, name === "good" ? "succeeded" : "held");
    if (name === "rejected") await admin.post(`/v1/admin/jobs/${base}/reject`);
    const again = { ...lines, voiceMapping: { A: "main" }, basedOn: base };
    await seen(await submit(`stuck on ${name} base`, "dialogue", again), "fell_back");
  }
}

try {
  await mkdir(work);
  for (const [name, text] of Object.entries(INPUTS)) await writeFile(join(work, name), text);
  const worker = release.start("worker");
  await worker.printed(/worker is ready/);
  const tombstones = await storeTombstones();
  await storeCommands();
  const drafts = await storeDrafts();
  const upload = (await caller.post("/v1/files", await picture(64, 64, "png"))).body;
  await storeKeylessSpeech();
  await storeStuckJobs();
  await release.allPacked(signal);
  await worker.stop();

  const stored = { drafts: (await caller.get("/v1/drafts")).body.drafts, jobs: await describeJobs(caller, jobs) };
  await release.save(out, { key, draftIds: drafts, upload, tombstones, ...stored });
  await cp(work, join(out, "work"), { recursive: true });
  await release.refuseLocalPaths(out);
} finally {
  await release.stop();
}
process.exit(0);
