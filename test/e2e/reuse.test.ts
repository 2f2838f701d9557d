import { expireJobsOnce } from "@onetake/worker";
import OpenAI from "openai";
import { afterAll, describe, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { decode, tuneIn } from "../support/audio.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const [studio, main, spare] = [0, 1, 2].map(() =>
  simulator.account("openai", { distinctReadings: true, distinctPictures: true }),
);
const short = simulator.account("dashscope");
const settings = { maxRetries: 0, lateReplySeconds: 0, concurrency: 8 };
const { catalogue, variables } = catalogueOf(
  { studio: [studio, settings], main: [main, settings], spare, short: [short, { ...settings, concurrency: 1 }] },
  { retention: { piecesDays: 100, jobsDays: 200 } },
);
catalogue.voices.main.fallback = "spare";
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));

const billsOf = (text, account = studio) => account.bills.filter((bill) => bill.text === text).length;
const hashOf = ({ outputs }) => outputs[0].sha256;
const erase = (caller, { id }) => caller.request("DELETE", `/v1/jobs/${id}`);
const line = (text, more = {}) => ({ voiceId: "studio", text, reuse: true, ...more });
const episode = (project, lines, more = {}) => ({
  project,
  script: lines.map((text) => `A: ${text}`).join("\n"),
  voiceMapping: { A: "studio" },
  ...more,
});
const quote = async (caller, kind, body) =>
  (await caller.post(`/v1/jobs/${kind}`, { requestId: "quote", ...body })).body;
const readingsOf = async ({ id }) =>
  [...(await service.ledger.jobs.load(id, "all")).calls.values()]
    .sort((a, b) => a.index - b.index)
    .map(({ files }) => files[0].sha256);
const speak = (caller, input, headers = {}, voice = "studio") =>
  caller.post("/openai/v1/audio/speech", { input, voice, response_format: "wav" }, headers);
const tool = async (caller, name, given) => (await caller.post(`/v1/tools/${name}`, given)).body;
const outages = async ({ tenant }) =>
  (await service.admin.get(`/v1/admin/jobs?outage=true&tenant=${tenant}`)).body.jobs;

async function lose(caller, kind, body, text = body.text) {
  studio.fail("reset_after", { match: text });
  const job = await caller.final((await caller.submit(kind, body)).id);
  expect(job.status).toBe("Uncertain");
  return job;
}

describe("the memory", () => {
  it("gives a tenant's own words back free, at admission, and says what that saved", async () => {
    const [caller, stranger] = await times(2, () => service.caller());
    const first = await caller.run("speech", line("Shipped.", { reuse: undefined }));
    const again = await caller.submit("speech", line("Shipped."));
    expect(again).toMatchObject({ status: "Succeeded", cost: { estimated: 0, charged: 0, saved: first.cost.charged } });
    expect((await download(again.outputs[0].url)).equals(await download(first.outputs[0].url))).toBe(true);
    expect((await caller.get("/v1/usage")).body.total).toMatchObject({ jobs: 2, saved: first.cost.charged });
    await service.meters.flush();
    expect((await service.admin.get("/metrics")).body).toContain(
      `onetake_saved_total{tenant="${caller.tenant}",currency="USD"} ${first.cost.charged}`,
    );
    expect([billsOf("Shipped."), (await quote(stranger, "speech", line("Shipped."))).calls]).toEqual([1, 1]);
  });

  it("buys a new reading when asked to, at each door, and reuses that one from then on", async () => {
    const caller = await service.caller();
    const hashNow = async () => hashOf(await caller.run("speech", line("Anew.")));
    const hashes = [await hashNow()];
    for (const reuse of [undefined, false]) {
      const bought = await caller.run("speech", line("Anew.", { reuse }));
      expect(await hashNow()).toBe(hashOf(bought));
      hashes.push(hashOf(bought));
    }
    await speak(caller, "Anew.");
    await speak(caller, "Anew.", { "cache-control": "no-cache" });
    expect([new Set([...hashes, await hashNow()]).size, billsOf("Anew.")]).toEqual([4, 4]);
  });

  it("takes a key's policy for the default of speech, and not of pictures", async () => {
    const [on, off] = [await service.caller({ reuse: true }), await service.caller({ reuse: false })];
    for (let runs = 0; runs < 2; runs++) {
      await on.run("speech", line("On.", { reuse: undefined }));
      await on.run("image", { model: "studio", prompt: "A pier" });
      await speak(off, "Off.");
    }
    await on.run("image", { model: "studio", prompt: "A pier", reuse: true });
    expect(["On.", "A pier", "Off."].map((text) => billsOf(text))).toEqual([1, 2, 2]);
  });

  it("forgets a line only with the last job that has it, and then keeps no trace", async () => {
    const caller = await service.caller();
    const secret = "A private sentence.";
    const first = await caller.run("dialogue", episode("A private name", [secret]));
    const second = await caller.run("speech", line(secret));
    await tool(caller, "synthesize_voice", { text: secret, voice_id: "studio" });
    await erase(caller, first);
    expect((await quote(caller, "speech", line(secret))).calls).toBe(0);
    await erase(caller, second);
    expect((await quote(caller, "speech", line(secret))).calls).toBe(1);
    for (const name of ["memory", "projects", "quoted"])
      expect(await service.redis.keys(`onetake:${name}:${caller.tenant}*`)).toEqual([]);
  });

  it("buys a line whose file has gone missing, and no other", async () => {
    const caller = await service.caller();
    const { id } = await caller.run("dialogue", episode("holes", ["Missing.", "Present."]));
    await service.storage.remove((await service.ledger.jobs.load(id, 0)).calls.get(0).files[0].name);
    expect((await caller.run("dialogue", episode("holes", ["Present.", "Missing."]))).status).toBe("Succeeded");
    expect([billsOf("Missing."), billsOf("Present.")]).toEqual([2, 1]);
  });

  it("hands out nothing unreviewed or rejected", async () => {
    const reviewed = await service.caller({ review: true });
    const plain = await service.caller({ tenant: reviewed.tenant });
    const callsFor = (text) => times(2, async (at) => (await quote([plain, reviewed][at], "speech", line(text))).calls);
    for (const [text, decision, after] of [
      ["Passed.", "approve", [0, 0]],
      ["Refused.", "reject", [1, 1]],
    ]) {
      const { id } = await reviewed.submit("speech", line(text));
      await expect.poll(async () => (await reviewed.job(id)).stage).toBe("awaiting_review");
      expect(await callsFor(text)).toEqual([1, 0]);
      await reviewed.submit("speech", line(text));
      await service.admin.post(`/v1/admin/jobs/${id}/${decision}`);
      expect(await callsFor(text)).toEqual(after);
    }
  });
});

describe("a project", () => {
  it("keeps its own reading when another retakes the line", async () => {
    const caller = await service.caller();
    const thirteen = await caller.run("dialogue", episode("ep13", ["Welcome.", "Thirteen."]));
    await caller.run("dialogue", episode("ep14", ["Welcome.", "Fourteen."]));
    const retaken = await caller.run("dialogue", episode("ep14", ["Welcome.", "Fourteen."], { retake: [1] }));
    const [edited, fifteen] = await times(2, (at) => caller.run("dialogue", episode(`ep1${3 + 2 * at}`, ["Welcome."])));
    const [old, own, newest, taken] = await times(4, (at) => readingsOf([thirteen, edited, retaken, fifteen][at]));
    expect([own[0], taken[0], old[0] === newest[0], billsOf("Welcome.")]).toEqual([old[0], newest[0], false, 2]);

    expect((await caller.get("/v1/projects?limit=2")).body).toMatchObject({
      projects: [{ name: "ep13", jobs: 2, lastJobId: edited.id }, { name: "ep14" }],
      nextCursor: "ep14",
    });
    expect((await caller.get("/v1/projects?cursor=ep14")).body.projects).toMatchObject([{ name: "ep15" }]);
    expect((await caller.get("/v1/jobs?project=ep13")).body.jobs.map(({ id }) => id)).toEqual([edited.id, thirteen.id]);
    expect((await caller.get("/v1/jobs?project=ep1")).body.jobs).toEqual([]);
  });

  it("buys equal lines once, and keeps each one's reading after one is retaken and others move", async () => {
    const caller = await service.caller();
    const lines = ["Yes.", "Sure?", "Yes.", "Really?", "Yes."];
    expect(await quote(caller, "dialogue", episode("twins", lines))).toMatchObject({ calls: 3, reusedCalls: 2 });
    await caller.run("dialogue", episode("twins", lines));
    const [a, , b] = await readingsOf(await caller.run("dialogue", episode("twins", lines, { retake: [3] })));
    const cut = await readingsOf(await caller.run("dialogue", episode("twins", lines.slice(1))));
    expect([cut[1], cut[3], a === b, billsOf("Yes.")]).toEqual([b, a, false, 2]);
  });

  it("names the job that has made the same thing, until a line of it is read anew", async () => {
    const caller = await service.caller();
    const request = episode("same", ["Kept.", "Once."]);
    const { id } = await caller.run("dialogue", request);
    expect((await quote(caller, "dialogue", request)).sameJob.id).toBe(id);
    await caller.run("dialogue", episode("same", ["Kept.", "Twice."], { retake: [1] }));
    expect(await quote(caller, "dialogue", request)).toSatisfy(({ calls, sameJob }) => calls === 0 && !sameJob);
  });

  it("buys one piece for an edit at the start of a long text, and none for that text under another name", async () => {
    const caller = await service.caller();
    const text = Array.from({ length: 90 }, (_, at) => `Sentence ${at} is here. `).join("");
    await caller.run("speech", { project: "long", voiceId: "short", text });
    const edited = { project: "long", voiceId: "short", text: text.replace("Sentence 1 is here. ", "") };
    expect(await quote(caller, "speech", edited)).toSatisfy(({ calls, reusedCalls }) => calls === 1 && reusedCalls > 1);
    await caller.run("speech", edited);
    for (const project of ["renamed", undefined])
      expect((await quote(caller, "speech", { ...edited, project, reuse: true, format: "mp3" })).calls).toBe(0);
  });
});

describe("a line in doubt", () => {
  it("is bought anew on REST and the OpenAI route, and refused in a project and to an agent", async () => {
    const caller = await service.caller();
    const { id: jobId } = await lose(caller, "speech", line("Doubtful."));
    expect(await quote(caller, "speech", line("Doubtful."))).toMatchObject({ calls: 1, inDoubt: [{ jobId }] });
    const confirmed = { requestId: "r", confirmExecution: "r" };
    expect((await caller.post("/v1/jobs/dialogue", episode("p", ["Doubtful."], confirmed))).body).toMatchObject({
      code: "wrong_state",
      jobId,
    });
    for (const more of [{}, { reuse: false, request_id: "r", confirm_execution: "r" }])
      expect(await tool(caller, "synthesize_voice", { text: "Doubtful.", voice_id: "studio", ...more })).toMatchObject({
        status: "uncertain",
        task_id: jobId,
      });
    expect(billsOf("Doubtful.")).toBe(1);

    expect((await speak(caller, "Doubtful.")).status).toBe(200);
    const resent = await caller.post(`/v1/jobs/${jobId}/recover`, {
      action: "resend",
      confirmExecution: (await caller.job(jobId)).requestId,
    });
    expect([resent.body.status, billsOf("Doubtful.")]).toEqual(["Succeeded", 2]);
  });

  it("stops a project that was waiting for it", async () => {
    const caller = await service.caller();
    const release = studio.hold();
    studio.fail("reset_after", { match: "Awaited." });
    const buyer = await caller.submit("speech", line("Awaited."));
    await expect.poll(() => billsOf("Awaited.")).toBe(1);
    const waiter = await caller.submit("dialogue", episode("p", ["Awaited."]));
    release();
    expect([(await caller.settled(waiter.id)).error, billsOf("Awaited.")]).toMatchObject([
      { code: "outcome_unknown", turn: 1, message: expect.stringContaining(buyer.id) },
      1,
    ]);
  });
});

describe("an agent", () => {
  it("confirms with the quote's ID alone, and is told when the same thing is pending or done", async () => {
    const caller = await service.caller();
    const given = { script: "A: By an agent.", voice_mapping: { A: "studio" } };
    const ask = (fields = given) => tool(caller, "synthesize_multi_voice", fields);
    const { request_id } = await ask();
    const confirmation = { request_id, confirm_execution: request_id };
    const release = studio.hold();
    const confirming = ask(confirmation);
    await expect.poll(() => billsOf("By an agent.")).toBe(1);
    const pending = await ask();
    release();
    const { task_id, status } = await confirming;
    expect([status, pending]).toMatchObject(["success", { status: "pending", task_id }]);
    expect(await ask()).toMatchObject({ status: "quoted", task_id, cost: { estimated: 0 } });
    expect([(await ask(confirmation)).task_id, billsOf("By an agent.")]).toEqual([task_id, 1]);
    expect((await ask({ request_id: "none", confirm_execution: "none" })).message).toContain("Send all the arguments");
    expect((await ask({})).message).toContain("script is required");
  });

  it("is told of a picture that is made already, or in doubt", async () => {
    const caller = await service.caller();
    const draw = (prompt, id) =>
      tool(caller, "generate_image", { prompt, model: "studio", request_id: id, confirm_execution: id });
    const { task_id } = await draw("A kite", "kite");
    expect(await draw("A kite")).toMatchObject({ task_id, message: expect.stringContaining("get_task") });
    studio.fail("reset_after", { match: "A lost kite" });
    const lost = await draw("A lost kite", "lost");
    expect([await draw("A lost kite", "again"), billsOf("A lost kite")]).toMatchObject([
      { status: "uncertain", task_id: lost.task_id },
      1,
    ]);
  });
});

describe("without an Idempotency-Key", () => {
  const sdkOf = ({ key }) => new OpenAI({ baseURL: `${service.url}/openai/v1`, apiKey: key });

  it("takes a job that the SDK's retry replaced off the list of outages, and a retry of it buys nothing", async () => {
    const caller = await service.caller();
    for (const match of ["Replaced.", "A replaced cat"]) studio.fail("overloaded", { match });
    const sdk = sdkOf(caller);
    await Promise.all([
      sdk.audio.speech.create({ model: "tts-1", voice: "studio", input: "Replaced." }).then((reply) => reply.blob()),
      sdk.images.generate({ model: "studio", prompt: "A replaced cat" }),
    ]);
    const { jobs: failed } = (await caller.get("/v1/jobs?status=Failed")).body;
    expect([failed.length, await outages(caller)]).toEqual([2, []]);
    await service.admin.post("/v1/admin/jobs/bulk", {
      action: "retry",
      ids: failed.map(({ id }) => id),
      confirm: true,
    });
    await times(2, (at) => caller.settled(failed[at].id));
    expect([billsOf("Replaced."), billsOf("A replaced cat")]).toEqual([1, 1]);
  });

  it("buys the first part once, through a failure and a refusal", async () => {
    const caller = await service.caller();
    const input = `${"The first part. ".repeat(18)}\n\n${"The second part. ".repeat(16)}`;
    const turn = (enabled) => service.admin.request("PUT", "/v1/admin/providers/short", { enabled });
    short.fail("content_refused", { match: "second" });
    await speak(caller, input, {}, "short").catch(() => undefined);
    await expect.poll(async () => (await caller.get("/v1/jobs?status=Failed")).body.jobs).toHaveLength(1);
    await turn(false);
    expect((await speak(caller, input, {}, "short")).status).toBe(403);
    await turn(true);
    expect((await speak(caller, input, {}, "short")).status).toBe(200);
    expect(short.bills.filter(({ text }) => text.includes("first part"))).toHaveLength(1);
  });

  it("pays once for speech that was never read, that has a twin, or that is approved after an hour", async () => {
    const caller = await service.caller({ approveAbove: 0 });
    const refusals = await times(1, () => speak(caller, "Approved late."));
    const id = refusals[0].headers.get("x-request-id");
    service.clock.aheadMs += 61 * 60_000;
    expect((await speak(caller, "Approved late.")).headers.get("x-request-id")).toBe(id);
    await service.admin.post(`/v1/admin/jobs/${id}/approve`);
    const replies = [...(await times(2, () => speak(caller, "Approved late."))), await speak(caller, "Approved late.")];
    expect([replies.map(({ status }) => status), billsOf("Approved late.")]).toEqual([[200, 200, 200], 1]);
  });

  it("gives the retry of a refused picture a job of its own, and not its twin's", async () => {
    const sdk = sdkOf(await service.caller());
    const draw = async () => (await sdk.images.generate({ model: "studio", prompt: "Two cats" })).data[0].b64_json;
    const first = await draw();
    studio.fail("overloaded", { match: "Two cats" });
    expect([(await draw()) === first, billsOf("Two cats")]).toEqual([false, 2]);
  });

  it("streams the reply that another job is getting", async () => {
    const sdk = sdkOf(await service.caller());
    const input = "Heard by two listeners while it is still being made.";
    const release = studio.holdHalfway();
    const listen = () =>
      tuneIn(sdk.audio.speech.create({ model: "tts-1", voice: "studio", input, response_format: "wav" }));
    const streams = [await listen(), await listen()];
    release();
    const [first, second] = await times(2, async (at) => (await decode(await streams[at].whole())).seconds);
    expect([second, billsOf(input)]).toEqual([first, 1]);
  });
});

describe("a retry", () => {
  it("takes what a later job has bought, and not an earlier reading or another picture", async () => {
    const caller = await service.caller();
    const fail = (kind, body) => (studio.fail("no_credit"), caller.run(kind, body));
    const picture = { model: "studio", prompt: "Meant to differ" };
    await caller.run("speech", line("Earlier.", { reuse: undefined }));
    const failed = [
      await fail("speech", line("Later.", { reuse: undefined })),
      await fail("speech", line("Earlier.", { reuse: undefined })),
      await fail("image", picture),
    ];
    await Promise.all([caller.run("speech", line("Later.", { reuse: undefined })), caller.run("image", picture)]);
    const ids = failed.map(({ id }) => id);
    const { results } = (await service.admin.post("/v1/admin/jobs/bulk", { action: "retry", ids })).body;
    expect(results.map(({ cost }) => cost > 0)).toEqual([false, true, true]);
    for (const id of ids) await caller.post(`/v1/jobs/${id}/retry`, {}, { prefer: "wait=60" });
    expect(["Later.", "Earlier.", "Meant to differ"].map((text) => billsOf(text))).toEqual([1, 2, 2]);
  });
});

describe("a fallback", () => {
  const play = (caller, voice, lines, more = {}) =>
    caller.submit("dialogue", episode(undefined, lines, { voiceMapping: { A: voice }, ...more }));

  it("is reached by a job whose base has its lines, and never plays a rejected base", async () => {
    const reviewed = await service.caller({ review: true });
    const caller = await service.caller({ tenant: reviewed.tenant });
    const good = await caller.settled((await play(caller, "spare", ["Good one.", "Good two."])).id);
    const rejected = await play(reviewed, "spare", ["Bad one."]);
    await expect.poll(async () => (await caller.job(rejected.id)).stage).toBe("awaiting_review");
    await service.admin.post(`/v1/admin/jobs/${rejected.id}/reject`);
    main.fail("no_credit", { times: Infinity });
    const jobs = [
      await play(caller, "main", ["Good one.", "Good two."], { basedOn: good.id }),
      await play(caller, "main", ["Bad one."], { basedOn: rejected.id }),
    ];
    expect(await times(2, async (at) => (await caller.settled(jobs[at].id)).status)).toEqual([
      "Succeeded",
      "Succeeded",
    ]);
    main.heal();
    expect(await readingsOf(jobs[1])).not.toEqual(await readingsOf(rejected));
    expect([billsOf("Good one.", spare), billsOf("Bad one.", spare)]).toEqual([1, 2]);
  });

  it("is kept by a job of which the tenant happens to have a line, and serves a repeat of that job", async () => {
    const caller = await service.caller();
    await expect
      .poll(async () => (await caller.run("speech", line("Hello.", { voiceId: "main", reuse: false }))).warnings)
      .toEqual([]);
    main.fail("no_credit", { times: Infinity });
    const moved = await play(caller, "main", ["Hello.", "Moved."], { reuse: true });
    const heard = await decode(await download(moved.streamUrl));
    const { outputs } = await caller.settled(moved.id);
    expect([outputs[0].voiceVersion, heard.seconds]).toEqual(["spare", expect.closeTo(outputs[0].duration, 1)]);
    main.heal();
    const repeat = await caller.settled((await play(caller, "main", ["Hello.", "Moved."], { reuse: true })).id);
    expect([repeat.cost.charged, billsOf("Moved.", main), billsOf("Moved.", spare)]).toEqual([0, 0, 1]);
  });
});

it("keeps a line while any job's pieces have it, and knows a saved file after its job has expired", async () => {
  const caller = await service.caller();
  const request = episode("aging", ["Old line.", "Shared line."]);
  const old = await caller.run("dialogue", request);
  const age = async (days) => {
    service.clock.aheadMs += days * 24 * 60 * 60_000;
    while (await expireJobsOnce(service));
  };
  await age(60);
  await caller.run("dialogue", episode("other", ["Shared line."]));
  await age(60);
  expect(await quote(caller, "dialogue", request)).toMatchObject({ calls: 1, sameJob: { id: old.id } });
  await age(200);
  const sameJobFor = async (savedSha256) => (await quote(caller, "dialogue", { ...request, savedSha256 })).sameJob?.id;
  expect([await sameJobFor(hashOf(old)), await sameJobFor("0".repeat(64))]).toEqual([old.id, undefined]);
  expect(await service.redis.keys(`onetake:[mp]*:${caller.tenant}*`)).toEqual([]);
});
