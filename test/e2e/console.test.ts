import { request as forward } from "node:http";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { auditOnce } from "@onetake/worker";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { button, confirm, go, signingInWith } from "../support/console.ts";
import { Http, times } from "../support/http.ts";
import { twoColours } from "../support/pictures.ts";
import { startService } from "../support/service.ts";

const CONSENT = "Agreed in writing, for podcasts only";

const SHOW = {
  type: "podcast",
  tenant: "show",
  title: "Show",
  description: "A show",
  language: "en",
  category: "Arts",
  ownerEmail: "owner@example.com",
};

const browser = await launchBrowser();
const simulator = await startSimulator();
afterAll(() => browser.close().then(simulator.stop));

/** The service, reached directly or through a proxy that publishes it under `path` and strips that path. */
async function startSite(path = "") {
  const account = simulator.account("openai");
  const { catalogue, variables } = catalogueOf({ studio: account }, { channels: { show: SHOW } });
  catalogue.voices["studio"].consent = CONSENT;
  const proxy = await serveOnLoopback((request, response) => {
    const { url, method, headers } = request;
    if (!url.startsWith(`${path}/`)) return void response.writeHead(404).end();
    const upstream = forward(service.url + url.slice(path.length), { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(upstream).on("error", () => response.destroy());
  });
  const publicUrl = path ? proxy.url + path : undefined;
  const service = await startService({ catalogue, variables, publicUrl });
  afterAll(() => proxy.stop().then(() => service.stop()));
  return { service, account, url: publicUrl ?? service.url };
}

const direct = await startSite();
const proxied = await startSite("/tools/onetake");

const signIn = signingInWith(browser);

describe.for([
  { name: "at the root", ...direct },
  { name: "under a proxy's sub-path", ...proxied },
])("$name", ({ service, account, url }) => {
  it("shows all that a job will send in the dialog that approves it", async () => {
    const caller = await service.caller({ approveAbove: 0 });
    const file = (await caller.post("/v1/files", await twoColours().png().toBuffer())).body;
    const delivery = { pronunciations: { best: "worst" }, speed: 2 };
    const spoken = await caller.submit("speech", { voiceId: "studio", text: "The best.", ...delivery });
    const drawn = await caller.submit("image", { prompt: "The same, at night", references: [file.id] });
    await caller.request("DELETE", `/v1/files/${file.id}`);
    expect((await caller.get(`/v1/admin/jobs/${drawn.id}/references/1`)).status).toBe(403);
    expect((await service.admin.get(`/v1/admin/jobs/${drawn.id}/references/2`)).status).toBe(404);

    const page = await signIn(url, { path: `/#/jobs/${spoken.id}` });
    const dialog = page.getByRole("dialog");
    await button(page, "Approve").click();
    for (const fact of ["best → worst", "Speed: 2", CONSENT]) await dialog.getByText(fact).waitFor();
    await confirm(page, "Approve 1 job");
    await page.goto(`${url}/admin/#/jobs/${drawn.id}`);
    await page.getByText("The same, at night", { exact: true }).waitFor();
    await button(page, "Approve").click();
    await expect
      .poll(() => dialog.getByRole("img").evaluate((image: HTMLImageElement) => image.naturalWidth))
      .toBe(400);
    await confirm(page, "Approve 1 job");
  });

  it("plays a held file beside its consent note, and releases it on approval", async () => {
    const caller = await service.caller({ review: true });
    const { id } = await caller.submit("speech", { voiceId: "studio", text: "Mind the gap." });
    await expect.poll(() => caller.job(id)).toMatchObject({ stage: "awaiting_review", outputs: [] });

    const page = await signIn(url);
    const pile = page.getByRole("region", { name: "Awaiting review" });
    await pile.getByText(CONSENT).waitFor();
    await expect.poll(() => pile.locator("audio").evaluate((audio) => audio.duration)).toBeGreaterThan(0);
    await pile.getByLabel("Select all").check();
    await button(pile, "Approve").click();
    await confirm(page, "Approve 1 job");
    expect(await caller.job(id)).toMatchObject({ status: "Succeeded", outputs: [{ mediaType: "audio/wav" }] });
  });

  it("shows what resending the uncertain jobs costs, and sends only when that is confirmed", async () => {
    const caller = await service.caller();
    account.fail("reset_after", { times: 4 });
    const jobs = await times(4, () => caller.run("speech", { voiceId: "studio", text: "a".repeat(1_000) }));
    const billed = account.bills.length;

    const page = await signIn(url);
    await page.getByRole("row", { name: "The connection broke 4 0.06 USD" }).waitFor();
    await page.getByLabel("Select all").check();
    await button(page, "Resend").click();
    // Four lines at 0.015 each: the doubtful attempts and the new ones, then the new ones alone.
    await page.getByRole("dialog").getByText("0.12 USD").waitFor();
    await page.getByLabel("were not charged").check();
    await page.getByRole("dialog").getByText("0.06 USD").waitFor();
    expect(account.bills).toHaveLength(billed);

    await confirm(page, "Resend 4 jobs");
    await page.getByText("Nothing needs you").waitFor();
    for (const { id } of jobs)
      expect(await caller.settled(id)).toMatchObject({ status: "Succeeded", cost: { charged: 0.015 } });
    expect(account.bills).toHaveLength(billed + 4);
  });

  it("opens Bull Board, and signs out", async () => {
    const page = await signIn(url, { path: "" });
    await go(page, "Queues");
    await page.getByRole("link", { name: "finish" }).first().waitFor();
    await page.goto(`${url}/admin`);
    const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
    const listKeys = () =>
      page.request.get(`${url}/v1/admin/keys`, { headers: { cookie, "sec-fetch-site": "same-origin" } });
    expect((await listKeys()).status()).toBe(200);
    await button(page, "Sign out").click();
    await page.getByLabel("Admin key").waitFor();
    expect((await listKeys()).status()).toBe(401);
    expect(await page.context().cookies()).toEqual([]);
  });
});

it("quotes and makes a cover, and shows markup in its prompt as text", async () => {
  const prompt = `<script>document.title = "ran"</script><img src="x" id="injected">`;
  const page = await signIn(direct.url);
  await go(page, "Try it");
  await page.getByLabel("Prompt").fill(prompt);
  await button(page, "Get a quote").click();
  await page.getByText("0.04 USD").waitFor();
  await confirm(page, "Make it");
  await expect.poll(() => page.getByAltText(prompt).evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await page.getByText(prompt, { exact: true }).waitFor();

  await go(page, "Jobs");
  await page.getByRole("listitem").getByText(prompt, { exact: true }).waitFor();
  expect(await page.locator("main script, #injected").count()).toBe(0);
  await go(page, "Usage");
  await page
    .getByRole("region", { name: "The bill" })
    .getByRole("row", { name: /^console .* Image 1 .*0.04/ })
    .waitFor();
});

it("shows a draft with its player and consent note, and approves it", async () => {
  const caller = await proxied.service.caller({ tenant: "show" });
  const { id: audio } = await caller.run("speech", { voiceId: "studio", text: "An episode.", format: "mp3" });
  const { body: draft } = await caller.post("/v1/drafts", {
    platform: "show",
    title: "<i>One</i>",
    content: "The **notes**.",
    audio,
  });
  const page = await signIn(proxied.url);
  const row = page.getByRole("listitem", { name: "<i>One</i>" });
  await row.getByText(CONSENT).waitFor();
  await expect
    .poll(() =>
      row
        .frameLocator("iframe")
        .locator("audio")
        .evaluate(({ duration }) => duration),
    )
    .toBeGreaterThan(0);
  await button(row, "Approve").click();
  await confirm(page, "Approve");
  expect((await caller.get(`/v1/drafts/${draft.id}`)).body.status).toBe("approved");
});

it("gives a dialogue one player, and its subtitles as a download", async () => {
  const caller = await direct.service.caller();
  const { id } = await caller.run("dialogue", { script: "[host] Hello.", voiceMapping: { host: "studio" } });
  const page = await signIn(direct.url);
  await page.goto(`${direct.url}/admin/#/jobs/${id}`);
  await page.getByRole("link", { name: "Download" }).nth(1).waitFor();
  expect(await page.locator("audio").count()).toBe(1);
});

it("makes a key with a budget, revokes it, and switches a kind off", async () => {
  const page = await signIn(direct.url);
  await go(page, "Keys");
  await button(page, "New key").click();
  await page.getByLabel("Name").fill("night agent");
  await page.getByRole("dialog").getByRole("combobox", { name: "Tenant" }).selectOption({ label: "A new tenant…" });
  await page.getByLabel("The new tenant's name").fill("podcast");
  await page.getByLabel("Job limit").fill("10");
  await page.getByLabel("Cost limit", { exact: true }).fill("1,50");
  await button(page, "Save").click();
  await page.getByRole("dialog").getByText("1,50").waitFor();
  await page.getByLabel("Cost limit", { exact: true }).fill("1.50");
  await button(page, "Save").click();
  const caller = new Http(direct.url, await page.getByRole("textbox", { name: "Key" }).inputValue());
  await button(page, "Copy").click();
  await confirm(page, "Close");
  expect((await caller.get("/v1/usage")).body.budgets).toMatchObject([
    { budget: { period: "month", maxJobs: 10, maxCost: 1.5 } },
  ]);
  await button(page.getByRole("listitem").filter({ hasText: "night agent" }), "Revoke").click();
  await confirm(page, "Revoke");
  expect((await caller.get("/v1/usage")).status).toBe(401);

  await go(page, "Providers");
  await page.getByRole("switch", { name: "Dialogue" }).click();
  await page.getByRole("switch", { name: "Dialogue", checked: false }).waitFor();
});

it("finds a job by its requestId, deletes it, and comes back to the same search", async () => {
  const caller = await direct.service.caller();
  const { id, requestId } = await caller.run("speech", { voiceId: "studio", text: "Soon forgotten." });
  const page = await signIn(direct.url);
  await go(page, "Jobs");
  await page.getByLabel("Status").selectOption("Succeeded");
  await page.getByLabel("Search").fill(requestId);
  await page.getByRole("link", { name: requestId }).click();
  await button(page, "Delete").click();
  await confirm(page, "Delete 1 job");
  expect(await caller.job(id)).toMatchObject({ input: null, outputs: [] });

  await page.goBack();
  await page.getByRole("listitem").getByText("Deleted").waitFor();
  expect(await page.getByRole("listitem").count()).toBe(1);
  expect(await page.getByLabel("Status").inputValue()).toBe("Succeeded");
});

it("follows the browser's language until it is switched, and fits a phone", async () => {
  await (await direct.service.caller()).run("speech", { voiceId: "studio", text: "w".repeat(300) });
  const page = await signIn(direct.url, { locale: "zh-CN", viewport: { width: 360, height: 740 } });
  await go(page, "任务");
  await page.getByRole("listitem").first().waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await button(page, "English").click();
  await page.getByRole("heading", { name: "Jobs" }).waitFor();
});

it("keeps the cookie from scripts, and refuses a POST from another origin", async () => {
  const page = await signIn(direct.url, { path: "" });
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Lax" }]);

  // Another port is the same site, so the browser does send the cookie.
  const form = `<form method="post" action="${direct.url}/v1/admin/providers/studio/resume"><button>Send</button></form>`;
  const elsewhere = await serveOnLoopback((_request, response) =>
    response.setHeader("content-type", "text/html").end(form),
  );
  onTestFinished(elsewhere.stop);
  await page.goto(elsewhere.url);
  const [reply] = await Promise.all([page.waitForResponse(/resume$/), button(page, "Send").click()]);
  expect(reply.status()).toBe(403);
});

it("retries a page of failed jobs at once, but not one that was canceled", async () => {
  const caller = await direct.service.caller();
  direct.account.fail("no_credit", { times: 2 });
  const jobs = await times(2, () => caller.run("speech", { voiceId: "studio", text: "Out of credit." }));

  const held = await direct.service.caller({ tenant: caller.tenant, approveAbove: 0 });
  const unapproved = await held.submit("speech", { voiceId: "studio", text: "Never approved." });
  await held.post(`/v1/jobs/${unapproved.id}/cancel`);

  const page = await signIn(direct.url);
  await go(page, "Jobs");
  await page.getByLabel("Tenant").selectOption(caller.tenant);
  await page.getByLabel("Status").selectOption("Failed");
  await button(page, "Select all but the canceled").click();
  await button(page, "Retry 2 jobs").click();
  await confirm(page, "Retry 2 jobs");
  expect((await caller.job(unapproved.id)).status).toBe("Failed");
  for (const { id } of jobs) expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
});

it("changes only the name, the job limit or the reuse of a key that someone else restricts meanwhile", async () => {
  const { admin } = direct.service;
  const { keyId } = await direct.service.caller({ name: "old name" });
  const page = await signIn(direct.url);
  await go(page, "Keys");
  await button(page.getByRole("listitem").filter({ hasText: "old name" }), "Edit").click();
  await page.getByRole("textbox", { name: "Name" }).fill("new name");
  const policy = { kinds: ["speech"], budget: { period: "day", maxCost: 1 } };
  await admin.request("PATCH", `/v1/admin/keys/${keyId}`, policy);
  await confirm(page, "Save");
  const key = async () => (await admin.get("/v1/admin/keys")).body.keys.find(({ id }) => id === keyId);
  expect(await key()).toMatchObject({ name: "new name", ...policy });

  await button(page.getByRole("listitem").filter({ hasText: "new name" }), "Edit").click();
  await page.locator("[name=maxJobs]").fill("7");
  await admin.request("PATCH", `/v1/admin/keys/${keyId}`, { budget: { period: "day", maxCost: 0.5 } });
  await confirm(page, "Save");
  expect((await key()).budget).toEqual({ period: "day", maxCost: 0.5, maxJobs: 7 });

  for (const [choice, reuse] of Object.entries({ off: false, on: true, default: null })) {
    await button(page.getByRole("listitem").filter({ hasText: "new name" }), "Edit").click();
    await page.getByLabel("Reuse speech").selectOption(choice);
    await confirm(page, "Save");
    expect((await key()).reuse ?? null).toBe(reuse);
  }
});

it("buys once in Try it when the answer is lost and a new quote is confirmed", async () => {
  const prompt = "Asked twice";
  const page = await signIn(direct.url);
  await go(page, "Try it");
  const ask = async () => {
    await page.getByLabel("Prompt").fill(prompt);
    await button(page, "Get a quote").click();
    await page.getByRole("dialog").waitFor();
  };
  const bills = () => direct.account.bills.filter(({ text }) => text === prompt);
  await ask();
  await page.route("**/admin/jobs", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page.getByRole("dialog"), "Make it").click();
  await expect.poll(bills).toHaveLength(1);
  await page.reload();
  await ask();
  await button(page.getByRole("dialog"), "Make it").click();
  await page.getByAltText(prompt).waitFor();
  expect(bills()).toHaveLength(1);
});

it("names a provider that calls wait for and the catalogue lacks", async () => {
  const service = await startService({ ...catalogueOf({ retired: simulator.account("openai") }), idle: true });
  onTestFinished(() => service.stop());
  await (await service.caller()).submit("speech", { voiceId: "retired", text: "Queued." });
  service.catalogue.providers.delete("retired");
  service.clock.aheadMs = 60_000;
  await auditOnce(service);
  const page = await signIn(service.url);
  await go(page, "Providers");
  await expect.poll(() => page.getByRole("main").innerText()).toMatch(/retired.*formerNames/s);
});

it("plays a long dialogue in an <audio> element before it is finished", async () => {
  const { service, account, url } = proxied;
  const page = await signIn(url);
  const line = "This line of the programme goes on for quite a few seconds, so that there is something to hear. ";
  const script = Array.from({ length: 30 }, (_, at) => `Host: ${line}Number ${at}.`).join("\n");
  const caller = await service.caller();
  account.fail("timeout", { match: "Number 29." });
  const job = await caller.submit("dialogue", { script, voiceMapping: { Host: "studio" } });
  const played = () =>
    page.locator("audio").evaluate((audio) => (audio.error ? audio.error.message : audio.currentTime));

  await page.goto(`${url}/admin/#/jobs/${job.id}`);
  await page.getByLabel("Listen while it is being made").evaluate((audio) => audio.play());
  await expect.poll(played).toBeGreaterThan(0.2);

  const otherSite = await serveOnLoopback((_request, response) =>
    response.setHeader("content-type", "text/html").end(`<audio autoplay src="${job.streamUrl}&format=mp3"></audio>`),
  );
  onTestFinished(otherSite.stop);
  // A console that lost its cookie would go to the sign-in page, and cut the next navigation short.
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(otherSite.url);
  await expect.poll(played).toBeGreaterThan(0.2);
  expect(await caller.job(job.id)).toMatchObject({ status: "Pending" });
});
