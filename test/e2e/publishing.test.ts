import { LIMITS } from "@onetake/contracts";
import { serveOnLoopback } from "@onetake/testing/loopback";
import Parser from "rss-parser";
import { SaxesParser } from "saxes";
import sharp from "sharp";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const item = (title, text) =>
  `<item><title>${title}</title><link>/${text.length}</link><description>${text}</description></item>`;
const GBK_LIGHTHOUSE = "\xb5\xc6\xcb\xfe";
const FEEDS = {
  "/news": Buffer.from(
    `<rss version="2.0"><channel><title>N</title>${item("守灯塔的人退休了", `<![CDATA[<p>海边&amp;${"长".repeat(300)}</p><script>x</script>]]>`)}${item("Rain again", "No news")}${item("AI voices", "R&D")}</channel></rss>`,
  ),
  "/old": Buffer.from(
    `<?xml version="1.0" encoding="gbk"?><rss version="2.0"><channel><title>O</title>${item(GBK_LIGHTHOUSE, "old")}</channel></rss>`,
    "latin1",
  ),
  "/page": Buffer.from("<html>Not a feed</html>"),
};
const fetched = [];
const site = await serveOnLoopback(({ url }, response) => void (fetched.push(url), response.end(FEEDS[url])));

const simulator = await startSimulator();
const maker = simulator.account("openai");
const show = {
  type: "podcast",
  tenant: "studio",
  title: "夜话",
  description: "关于夜晚",
  language: "zh",
  category: "Arts",
  ownerEmail: "owner@example.com",
};
const sources = Object.fromEntries(Object.keys(FEEDS).map((path) => [path.slice(1), { url: site.url + path }]));
const service = await startService(
  catalogueOf({ maker }, { sources, channels: { show, spare: show, other: { ...show, tenant: "other" } } }),
);
afterAll(() => service.stop().then(() => Promise.all([simulator.stop(), site.stop()])));

const agent = await service.caller({ tenant: "studio" });
const call = async (name, given = {}, caller = agent) => (await caller.post(`/v1/tools/${name}`, given)).body;
const decide = (id, action, body?) => service.admin.post(`/v1/admin/drafts/${id}/${action}`, body);
const episodes = async () => (await new Parser().parseURL(`${service.url}/feeds/show.xml`)).items;

const sound = await agent.run("dialogue", { requestId: "sound", script: "A: 你好。", voiceMapping: { A: "maker" } });
const draft = (title, more = {}) =>
  call("create_draft", { platform: "show", title, content: "Notes", audio: sound.id, ...more });

it("searches Chinese without spaces, reports the feed that fails, and asks each site once", async () => {
  const { results, sources, message } = await call("search_topics", { query: "灯塔退休", limit: "20" });
  expect(results).toEqual([
    {
      title: "守灯塔的人退休了",
      summary: `海边&${"长".repeat(197)}`,
      url: expect.stringContaining(site.url),
      date: "",
      fetch_status: "ok",
    },
  ]);
  expect([sources.map(({ fetch_status }) => fetch_status), message]).toEqual([
    ["ok", "ok", "failed"],
    expect.stringContaining("outside text"),
  ]);
  const titles = async (query) => (await agent.get(`/v1/topics?query=${query}`)).body.results.map(({ title }) => title);
  expect([await titles("灯塔"), await titles("ai"), fetched.length]).toEqual([
    ["守灯塔的人退休了", "灯塔"],
    ["AI voices"],
    3,
  ]);
});

it("publishes one episode, only once it is approved, in a feed that outside parsers read", async () => {
  const title = "a ]]> b ]]> <script>alert(1)</script> & \u0001完";
  const picture = await agent.run("image", { requestId: "picture", prompt: "night" });
  const given = {
    images: [picture.id],
    content: "**Hi** <img src=x> &#1; [x](javascript:alert(1)) [y](https://example.com '[gallery]')",
    request_id: "one",
  };
  const { draft_id, preview_url } = await draft(title, given);
  expect([(await draft(title, given)).draft_id, (await draft("Other", given)).error_code]).toEqual([
    draft_id,
    "request_id_conflict",
  ]);
  expect(String(await download(preview_url))).not.toMatch(/<script|<img src=x|href="javascript|gallery/);
  expect(await call("publish_draft", { draft_id })).toMatchObject({
    status: "error",
    message: expect.stringContaining("No person has approved"),
  });
  expect((await agent.post(`/v1/admin/drafts/${draft_id}/approve`)).status).toBe(403);

  expect((await decide(draft_id, "approve")).body).toMatchObject({
    status: "approved",
    consents: [{ voiceId: "maker" }],
  });
  const results = await times(10, () => call("publish_draft", { draft_id }));
  expect(
    new Set(results.map(({ status, published_url, published_at }) => `${status} ${published_url} ${published_at}`))
      .size,
  ).toBe(1);
  expect(String(await download(results[0].published_url))).toContain("<strong>Hi</strong>");

  const xml = String(await download(`${service.url}/feeds/show.xml`));
  new SaxesParser({ xmlns: true }).write(xml).close();
  const { items, itunes, description } = await new Parser().parseString(xml);
  expect(items).toMatchObject([
    { title: title.replace("\u0001", ""), guid: draft_id, enclosure: { type: "audio/mpeg" } },
  ]);
  for (const words of [description, items[0].content]) expect(words).toContain("人工智能合成");
  expect(String(await download(/transcript url="([^"]+)/.exec(xml)[1]))).toMatch(/^WEBVTT/);
  const { url, length } = items[0].enclosure;
  expect((await fetch(url, { method: "HEAD" })).headers.get("content-length")).toBe(length);
  expect((await fetch(url, { headers: { range: "bytes=0-9" } })).status).toBe(206);
  const arts = await Promise.all(
    [itunes.image, items[0].itunes.image].map(async (art) => sharp(await download(art)).metadata()),
  );
  expect(arts).toMatchObject([3_000, 1_400].map((edge) => ({ width: edge, height: edge, format: "jpeg" })));

  expect((await agent.request("DELETE", `/v1/jobs/${picture.id}`)).body.detail).toContain("withdraw");
  await decide(draft_id, "withdraw");
  expect([await episodes(), (await fetch(results[0].published_url)).status]).toEqual([[], 404]);
  expect((await call("publish_draft", { draft_id })).status).toBe("error");
  expect((await agent.request("DELETE", `/v1/jobs/${picture.id}`)).status).toBe(200);
  expect((await decide(draft_id, "approve")).body.detail).toContain("was erased");
});

const speak = (text, more = {}) => agent.run("speech", { voiceId: "maker", text, format: "mp3", ...more });
const remove = (id) => agent.request("DELETE", `/v1/jobs/${id}`);
const publish = async (id) => (await agent.post(`/v1/drafts/${id}/publish`, {}, { prefer: "wait=60" })).body;
async function approved(title, more = {}) {
  const { draft_id } = await draft(title, { platform: "spare", ...more });
  await decide(draft_id, "approve");
  return draft_id;
}

/** Runs `between` once, after the drafts' method has answered and before its caller goes on. */
function interrupt(method, between) {
  const original = service.drafts[method].bind(service.drafts);
  vi.spyOn(service.drafts, method).mockImplementationOnce(async (...given) => {
    const answer = await original(...given);
    await between();
    return answer;
  });
}

it("refuses to delete a job whose file is published after the delete has looked", async () => {
  const { id: audio } = await speak("Raced.");
  const id = await approved("Raced", { audio });
  interrupt("conditionsToEmpty", () => publish(id));
  expect((await remove(audio)).status).toBe(409);
  await download((await agent.get(`/v1/drafts/${id}`)).body.audioUrl);
});

it("keeps the job that published a post until that is withdrawn", async () => {
  const id = await approved("Live");
  const job = await publish(id);
  expect(JSON.parse(String(await download(job.outputs[0].url)))).toEqual({
    draftId: id,
    title: "Live",
    post: job.outputs[0].post,
  });
  expect([(await remove(job.id)).status, (await decide(id, "erase")).status]).toEqual([409, 409]);
  expect(await publish(id)).toMatchObject({ id: job.id, nextAction: "fetch_outputs" });
  await decide(id, "withdraw");
  expect((await remove(job.id)).status).toBe(200);
});

it.for(["its job", "itself"])("leaves none of a draft's words once %s is erased", async (erased) => {
  const { id: audio } = await speak(`With ${erased}.`);
  const words = { audio, platform: "spare", content: "Secret notes" };
  const first = await draft("Secret 1", words);
  await call("write_content_record", { id: first.draft_id, title: "Secret 2" });
  const again = { ...words, replaces: first.draft_id };
  const id = await approved("Secret 3", again);
  const [job, { previewUrl, audioUrl }] = [await publish(id), (await decide(id, "withdraw")).body];

  expect((await (erased === "itself" ? decide(id, "erase") : remove(audio))).status).toBe(200);
  for (const url of [previewUrl, audioUrl, job.outputs[0].url]) expect((await fetch(url)).status).toBe(404);
  const left = [
    await download(first.preview_url),
    await service.redis.hvals("onetake:drafts"),
    JSON.stringify((await agent.get("/v1/jobs?kind=publish")).body),
  ];
  expect(String(left)).not.toContain("Secret");
  // Its ID names nothing else afterwards.
  expect([(await agent.get(`/v1/drafts/${id}`)).status, (await draft("Secret 3", again)).error_code]).toEqual([
    404,
    "wrong_state",
  ]);
});

it("gives an edit of a draft's words the MP3 that the draft had, at an address of its own", async () => {
  const audioOf = async ({ draft_id }) => (await agent.get(`/v1/drafts/${draft_id}`)).body.audioUrl;
  const request = { requestId: "kept", script: "A: Kept.", voiceMapping: { A: "maker" } };
  const { id: audio, outputs } = await agent.run("dialogue", request);
  const first = await draft("Kept 1", { audio });
  const oldUrl = await audioOf(first);
  const mp3 = await download(oldUrl);
  // With the WAV spoiled, only a copy can give the same bytes.
  await service.storage.put(new URL(outputs[0].url).pathname.split("/").at(-1), Buffer.from("Spoiled"));
  const newUrl = await audioOf(await draft("Kept 2", { audio, replaces: first.draft_id }));
  expect(await download(newUrl)).toEqual(mp3);
  expect((await fetch(oldUrl)).status).toBe(404);
});

it("limits a draft's edits, and keeps little of each", async () => {
  const { draftEdits } = LIMITS;
  Object.assign(LIMITS, { draftEdits: 5 });
  onTestFinished(() => void Object.assign(LIMITS, { draftEdits }));
  const { id: audio } = await speak("Edited.");
  let [last, edits] = [await draft("Edit", { audio }), 0];
  const size = async () => String(await service.redis.hvals("onetake:drafts")).length;
  const before = await size();
  for (; last.draft_id; edits++)
    last = await draft("Edit", { audio, content: "x".repeat(LIMITS.draftChars), replaces: last.draft_id });
  expect([edits - 1, last.message]).toEqual([LIMITS.draftEdits, expect.stringContaining("limit")]);
  expect((await size()) - before).toBeLessThan(2 * LIMITS.draftChars);
});

it("tells whoever approves an edit that the draft is published, or else stops it being published", async () => {
  const [late, early] = [await approved("Too late"), await approved("In time")];
  const undo = async (id) => (await agent.request("PATCH", `/v1/drafts/${id}`, { status: "draft" })).body.id;
  const ids = [await undo(late), await undo(early)];
  await publish(late);
  for (const confirm of [false, true]) {
    const { results } = (await service.admin.post("/v1/admin/jobs/bulk", { action: "approve", ids, confirm })).body;
    expect(results.map(({ problem }) => problem?.detail)).toEqual([expect.stringContaining("is published"), undefined]);
  }
  expect((await publish(early)).code).toBe("wrong_state");
  await agent.settled(ids[1]);
});

it("makes square art of the whole of a wide cover", async () => {
  const { id, outputs } = await agent.run("image", { prompt: "wide", width: 1280, height: 720, title: "A wide title" });
  const { draft_id } = await draft("Wide", { images: [id] });
  const art = await download((await agent.get(`/v1/drafts/${draft_id}`)).body.imageUrls[0]);
  const small = (picture) => picture.resize(64, 36, { fit: "fill" }).removeAlpha().raw().toBuffer();
  const middle = await small(sharp(art).extract({ left: 0, top: 306, width: 1400, height: 788 }));
  const whole = await small(sharp(await download(outputs[0].url)));
  expect(Math.max(...middle.map((value, at) => Math.abs(value - whole[at])))).toBeLessThan(16);
});

it("holds a job while its channel is switched off, and takes no new one", async () => {
  const setChannel = (enabled) => service.admin.request("PUT", "/v1/admin/providers/channel.spare", { enabled });
  const [renamed, other] = [await approved("Old name"), await approved("Other")];
  const { id } = (await agent.request("PATCH", `/v1/drafts/${renamed}`, { title: "New name" })).body;
  expect((await setChannel(false)).body.providers).toContainEqual(
    expect.objectContaining({ name: "channel.spare", enabled: false }),
  );
  await service.admin.post(`/v1/admin/jobs/${id}/approve`);
  expect((await publish(other)).code).toBe("disabled");
  await expect.poll(async () => (await agent.job(id)).warnings[0]?.message).toContain("switched off");
  await setChannel(true);
  expect((await agent.settled(id)).status).toBe("Succeeded");
});

it("takes the approval away with any change, and gives no way round it", async () => {
  const { draft_id: first } = await draft("First");
  await decide(first, "approve");
  const { draft_id: id } = await draft("Second", { replaces: first });
  expect([(await call("publish_draft", { draft_id: first })).message, (await decide(first, "approve")).status]).toEqual(
    [expect.stringContaining(id), 409],
  );
  for (const status of ["approved", "published"])
    expect((await call("write_content_record", { id, status })).status).toBe("error");
  expect((await agent.post("/v1/jobs/publish", {})).status).toBe(404);

  const { revision } = (await decide(id, "approve")).body;
  const unapproving = await call("write_content_record", { id, status: "draft" });
  const asked = await call("write_content_record", { id, title: "Third" });
  expect(asked).toMatchObject({ write_status: "awaiting_approval", affected_rows: 0 });
  expect((await call("read_content_library", { status: "approved", limit: 1 })).rows).toMatchObject([
    { id, title: "Second" },
  ]);
  await service.admin.post(`/v1/admin/jobs/${asked.task_id}/approve`);
  expect(await call("get_task", { task_id: asked.task_id })).toMatchObject({
    write_status: "written",
    affected_rows: 1,
  });
  await service.admin.post(`/v1/admin/jobs/${unapproving.task_id}/approve`);
  await call("get_task", { task_id: unapproving.task_id });
  expect((await call("read_content_library", { limit: 1 })).rows).toMatchObject([
    { id, title: "Third", status: "draft" },
  ]);
  expect((await decide(id, "approve", { revision })).status).toBe(409);
});

it("refuses what the platform would, and files that no person has reviewed", async () => {
  expect((await draft("Silent", { audio: "" })).message).toMatch(/^audio is required/);
  const watched = await service.caller({ tenant: "studio", review: true });
  const { id } = await watched.submit("speech", { requestId: "held", voiceId: "maker", text: "Held." });
  await expect.poll(async () => (await draft("Held", { audio: id })).message).toContain("awaiting review");
});

it("keeps tenants apart, and lists the tools only for a key that may use them", async () => {
  const { draft_id } = await draft("Ours");
  await decide(draft_id, "approve");
  const other = await service.caller({ tenant: "other" });
  const theirs = { title: "Theirs", content: "x", audio: sound.id };
  const refusals = await Promise.all([
    call("publish_draft", { draft_id }, other),
    call("write_content_record", { id: draft_id, title: "x" }, other),
    call("create_draft", { ...theirs, platform: "other" }, other),
    call("create_draft", { ...theirs, platform: "other", replaces: draft_id }, other),
    call("create_draft", { ...theirs, platform: "show" }, other),
  ]);
  expect(refusals.map(({ error_code }) => error_code)).toEqual([...Array(4).fill("not_found"), "invalid_request"]);
  expect([
    (await call("read_content_library", {}, other)).rows,
    (await other.get(`/v1/drafts/${draft_id}`)).status,
  ]).toEqual([[], 404]);
  const listed = async (policy) =>
    JSON.stringify((await (await service.caller(policy)).get("/v1/tools")).body).match(/search_topics|create_draft/g);
  expect([await listed({ tenant: "studio", kinds: ["speech"] }), await listed({})]).toEqual([null, ["search_topics"]]);
});

it("stops nothing else when publishing is switched off", async () => {
  await service.admin.request("PUT", "/v1/admin/kinds/publish", { enabled: false });
  const speech = await agent.run("speech", {
    requestId: "meanwhile",
    voiceId: "maker",
    text: "Still here.",
    format: "mp3",
  });
  const { draft_id } = await draft("Later", { audio: speech.id });
  await decide(draft_id, "approve");
  expect((await call("publish_draft", { draft_id })).error_code).toBe("disabled");
  await service.admin.request("PUT", "/v1/admin/kinds/publish", { enabled: true });
  await call("publish_draft", { draft_id });
  expect(await episodes()).toMatchObject([{ title: "Later" }]);
});

it("tells an agent its budget, and lets it retry once, but not what was canceled", async () => {
  const caller = await service.caller({ budget: { period: "day", maxCost: 1, maxJobs: 5 }, approveAbove: 0.0002 });
  maker.fail("content_refused", { match: "Twice", times: 2 });
  const { id: task_id } = await caller.run("speech", { voiceId: "maker", text: "Twice" });
  expect((await call("retry_task", { task_id }, caller)).error_code).toBe("content_refused");
  expect((await call("retry_task", { task_id }, caller)).error_code).toBe("retry_used");
  const held = await caller.submit("speech", { voiceId: "maker", text: "A line that costs enough to be held." });
  expect((await call("get_usage", {}, caller)).budgets).toEqual([
    { of: "this key", period: "day", cost_left: 0.99946, jobs_left: 4 },
  ]);
  await caller.post(`/v1/jobs/${held.id}/cancel`);
  expect((await call("retry_task", { task_id: held.id }, caller)).message).toContain("canceled");
});
