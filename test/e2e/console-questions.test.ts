/** The questions that an operator brings to the console. */
import { readFile } from "node:fs/promises";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { button, confirm, go, refresh, signingInWith } from "../support/console.ts";
import { Http, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const browser = await launchBrowser();
const simulator = await startSimulator();
afterAll(() => browser.close().then(simulator.stop));
const signIn = signingInWith(browser);

async function start(options = {}) {
  const account = simulator.account("openai");
  const service = await startService({ ...catalogueOf({ studio: account }), ...options });
  onTestFinished(() => service.stop());
  return { service, account, url: service.url };
}

const line = (text: string, more = {}) => ({ voiceId: "studio", text, ...more });
const region = (page, name: string) => page.getByRole("region", { name, exact: true });
const dialog = (page) => page.getByRole("dialog");

async function submitMany(caller, count: number, prefix: string) {
  for (let from = 0; from < count; from += 1_000) {
    const jobs = Array.from({ length: Math.min(1_000, count - from) }, (_, at) => `${prefix}-${from + at}`).map(
      (requestId) => ({ kind: "speech", requestId, confirmExecution: requestId, ...line("Filler.") }),
    );
    await caller.post("/v1/jobs/batch", { jobs });
  }
}

it("finds a job beyond the first page's reach, counts a switched-off kind's jobs, and links with Bull Board", async () => {
  const { service, url } = await start({ idle: true });
  const caller = await service.caller();
  const { id } = await caller.submit("speech", line("雨夜的旧书店 Lighthouse", { requestId: "order-7781-intro" }));
  await submitMany(caller, 2_100, "filler");

  const page = await signIn(url, { path: "/#/jobs" });
  for (const words of ["旧书", "ｌｉｇｈｔ 雨夜", "7781-in", id]) {
    await page.getByLabel("Search").fill("nothing has this");
    await refresh(page);
    await page.getByText("No jobs match.").waitFor();
    await page.getByLabel("Search").fill(words);
    await refresh(page);
    await page.getByRole("link", { name: "order-7781-intro" }).waitFor();
    expect(await page.getByRole("listitem").count()).toBe(1);
  }

  await go(page, "Providers");
  await page.getByRole("switch", { name: "Speech" }).click();
  await page.getByText(/2101 jobs are waiting\. Each expires after a day of waiting, the first at \w+ \d+/).waitFor();
  await region(page, "Room")
    .getByText(/MB \/ /)
    .first()
    .waitFor();

  const board = await signIn(url, { path: "/queues/queue/tts-studio?status=prioritized" });
  const jobLink = await board.getByRole("link", { name: "Open its job" }).first().getAttribute("href");
  await board.locator('header [aria-haspopup="menu"]').last().click();
  await board.getByText("Console").click();
  await board.getByRole("heading", { name: "Needs you" }).waitFor();
  await board.goto(new URL(jobLink, url).href);
  await board.getByRole("heading", { name: /^(filler|order)-/ }).waitFor();
});

it("shows what each key spent each day and what is left, as a table and as CSV, also after a reload", async () => {
  const { service, url } = await start();
  const night = await service.caller({
    tenant: "studio",
    name: "=night agent",
    budget: { period: "month", maxCost: 1 },
  });
  await night.run("speech", line("a".repeat(1_000)));
  await (await service.caller({ tenant: "shop", name: "till" })).run("speech", line("a".repeat(10)));

  const page = await signIn(url, { path: "/#/usage" });
  const days = region(page, "The bill");
  await days.getByRole("row", { name: /^studio .* =night agent Speech 1 1,000 \d+ 0.01500 USD$/ }).waitFor();
  await days.getByRole("row", { name: /^shop .* till Speech 1 10 \d+ 0.00015 USD$/ }).waitFor();
  await page.getByText("0.985 USD left").waitFor();
  await page.getByRole("combobox", { name: "Tenant" }).selectOption("studio");
  await page.reload();
  await days.getByRole("row", { name: /^studio .* 0.015 USD$/ }).waitFor();
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
  const [, ...rows] = (await readFile(await saved.path(), "utf8")).trim().split("\r\n");
  expect(rows).toEqual([
    expect.stringContaining(`"studio","'=night agent","${night.keyId}","speech",1,0.015,0,0,"USD"`),
  ]);
  await page.getByLabel("Month").selectOption({ index: 1 });
  await page.getByText("No jobs in these days.").waitFor();
  await go(page, "Jobs");
  await page.getByLabel("Search").waitFor();
  await page.goBack();
  await page.getByText("No jobs in these days.").waitFor();
});

it("shows a provider's refusals, clears its warning on Try now, and offers the failed jobs", async () => {
  const { service, account, url } = await start();
  const caller = await service.caller();
  account.fail("no_credit", { times: 5 });
  const jobs = await times(4, () => caller.run("speech", line("No credit.")));
  const page = await signIn(url, { path: "/#/providers" });
  await page.getByText("Last error: Out of credit").waitFor();
  await page.getByText("Recent failures (4)").waitFor();
  expect((await service.admin.get("/v1/admin/providers")).body.providers[0].lastError).toMatch(/quota|credit/i);

  jobs.push(await caller.run("speech", line("No credit.")));
  // With no call waiting, the warning lasts only until the next try is due, so that is put off.
  const putOff = ({ circuits: [circuit] }) => circuit?.open && (circuit.open.probeAt += 60_000);
  await expect
    .poll(() => service.queues.lanes.changeBreaker({ provider: "studio", medium: "tts" }, putOff))
    .toBeTruthy();
  await refresh(page);
  await go(page, "Needs you");
  await button(page, "Try now").click();
  await dialog(page).getByText("No call is waiting, so the next job will try it at once.").waitFor();
  await confirm(page, "Close");
  await region(page, "Waiting providers").waitFor({ state: "detached" });
  await region(page, "Failed at their provider").getByLabel("Select all").check();
  await button(page, "Retry").click();
  await confirm(page, "Retry 5 jobs");
  await page.getByText("Nothing needs you").waitFor();
  for (const { id } of jobs) expect((await caller.settled(id)).status).toBe("Succeeded");
});

it("lists each webhook event with its own state, and names a download by its requestId", async () => {
  const { service, url } = await start();
  const receiver = await serveOnLoopback(async (request, response) => {
    const body = (await request.toArray()).join("");
    response.writeHead(body.includes("job.held") ? 200 : 500).end();
  });
  onTestFinished(receiver.stop);
  const caller = await service.caller({ approveAbove: 0 });
  const { id } = await caller.submit("speech", line("Hello.", { requestId: "第一集", webhookUrl: receiver.url }));
  await expect.poll(() => caller.events(id, "webhook_delivered")).toHaveLength(1);
  await service.admin.post(`/v1/admin/jobs/${id}/approve`);
  await expect.poll(() => caller.events(id, "webhook_failed")).not.toHaveLength(0);

  const page = await signIn(url, { path: `/#/jobs/${id}` });
  const stateOf = (name: string) => page.getByRole("listitem", { name }).locator(".badge").innerText();
  expect([await stateOf("job.held"), await stateOf("job.succeeded")]).toEqual(["Delivered", "Not delivered yet"]);
  expect(await page.getByRole("link", { name: "Download" }).getAttribute("download")).toBe("第一集.wav");
});

it("names a failed turn, shows all that a job will buy, and says both in Chinese on a phone", async () => {
  const { service, account, url } = await start();
  const caller = await service.caller();
  account.fail("content_refused", { match: "禁句" });
  const script = "小林：你好。\n阿明：这是一句禁句。";
  const { id } = await caller.run("dialogue", { script, voiceMapping: { 小林: "studio", 阿明: "studio" } });
  await (await service.caller({ approveAbove: 0 })).submit("image", { prompt: "灯塔", count: 4, title: "第一集" });

  const page = await signIn(url, { locale: "zh-CN", viewport: { width: 360, height: 740 } });
  for (const fact of ["张数：4", "标题：第一集", "模型：studio"])
    await region(page, "待审批").getByText(fact).waitFor();
  const smallTargets = () =>
    page
      .locator("a, button, summary, select, label:has([type=checkbox])")
      .evaluateAll((targets) =>
        targets
          .filter((each) => each.offsetParent && Math.min(each.offsetWidth, each.offsetHeight) < 44)
          .map((each) => each.outerHTML),
      );
  expect(await smallTargets()).toEqual([]);

  await page.goto(`${url}/admin/#/jobs/${id}`);
  await region(page, "失败的部分").getByText("第 2 句 · 阿明").waitFor();
  await region(page, "失败的部分").getByText("这是一句禁句。").waitFor();
  await region(page, "处理记录").getByText("内容未通过服务商的审核").first().waitFor();
  expect(await page.getByRole("main").innerText()).not.toMatch(/[a-z]+ [a-z]+ [a-z]+|content_refused/i);
  expect(await smallTargets()).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

it("says what came of checking and of abandoning, and shows only the sum in doubt", async () => {
  const { service, account, url } = await start();
  const caller = await service.caller();
  account.fail("reset_after", { match: "bbb" });
  const script = `Ana: ${"a".repeat(999)}.\nAna: ${"b".repeat(99)}.`;
  const { id } = await caller.run("dialogue", { requestId: "episode-3", script, voiceMapping: { Ana: "studio" } });

  const page = await signIn(url);
  await page.getByRole("listitem").getByText("In doubt 0.0015 USD").waitFor();
  await page.getByLabel("Select all").check();
  await button(page, "Check").click();
  await button(dialog(page), "Check 1 job").click();
  await dialog(page).getByText("No result was found. The job stays uncertain.").waitFor();
  await confirm(page, "Close");
  await expect.poll(() => page.evaluate(() => document.activeElement.textContent)).toBe("Needs you");

  await page.getByLabel("Select all").check();
  await button(page, "Abandon").click();
  await dialog(page).getByText("This is final.").waitFor();
  await dialog(page).getByText("The 0.015 USD that was paid for finished work stays charged.").waitFor();
  await button(dialog(page), "Abandon 1 job").click();
  await dialog(page).getByText("Abandoned 1 job for good, and charged 0.0015 USD").waitFor();

  await page.goto(`${url}/admin/#/jobs/${id}`);
  await button(page, "Write off").click();
  await dialog(page).getByText("The tenant gets back 0.0015 USD").waitFor();
  await dialog(page).getByText("0.0015 USD is written off.").waitFor();
});

it("holds rows still while jobs arrive, keeps ticks, counts truly, and names the jobs in its dialog", async () => {
  const { service, url } = await start({ idle: true });
  const caller = await service.caller({ approveAbove: 0 });
  await submitMany(caller, 261, "held");
  const page = await signIn(url);
  await page.getByText("261 jobs").waitFor();
  expect(await page.getByRole("navigation").innerText()).toContain("261");
  const tick = page.locator('[aria-label="Select held-259"]');
  await tick.check();
  const place = await tick.boundingBox();

  await submitMany(caller, 3, "late");
  const [above] = (await caller.get("/v1/jobs?requestId=held-260")).body.jobs;
  await caller.post(`/v1/jobs/${above.id}/cancel`);
  await refresh(page);
  await page.getByText("Show 3 new").waitFor();
  expect(await tick.boundingBox()).toEqual(place);
  await page.getByText("held-258").click();
  await page.getByRole("heading", { name: "held-258" }).waitFor();
  await page.goBack();
  expect(await tick.isChecked()).toBe(true);

  await page.locator(".toolbar").getByText("Reject").click();
  await page.locator("dialog").getByText("held-259").waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(() => page.evaluate(() => document.activeElement.textContent)).toBe("Reject");
});

it("makes one key when the answer is lost, warns on Escape, and copies it", async () => {
  const { service, url } = await start({ idle: true });
  const page = await signIn(url, { path: "/#/keys", permissions: ["clipboard-read"] });
  await button(page, "New key").click();
  await page.getByLabel("Name").fill("once");
  await dialog(page).getByRole("combobox", { name: "Tenant" }).selectOption("console");
  await page.route("**/admin/keys", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Save").click();
  await dialog(page).getByText("not answering").waitFor();
  await button(page, "Save").click();
  await button(page, "Copy").waitFor();
  await page.keyboard.press("Escape");
  await page.getByText("You have not copied the key.").waitFor();
  await button(page, "Copy").click();
  const key = await page.evaluate(() => navigator.clipboard.readText());
  expect((await new Http(url, key).get("/v1/models")).status).toBe(200);
  expect((await service.admin.get("/v1/admin/keys")).body.keys).toHaveLength(1);
});

it("plays one file at a time, and says so when the service freezes", async () => {
  const { service, url } = await start();
  const caller = await service.caller({ review: true });
  const jobs = await times(2, () => caller.submit("speech", line("a".repeat(1_000))));
  for (const { id } of jobs) await expect.poll(async () => (await caller.job(id)).stage).toBe("awaiting_review");
  const page = await signIn(url);
  const players = page.locator("audio");
  for (const at of [0, 1]) await players.nth(at).evaluate((audio) => Object.assign(audio, { loop: true }).play());
  await expect.poll(() => players.evaluateAll((all) => all.map(({ paused }) => paused))).toEqual([true, false]);

  await page.route("**/v1/**", () => undefined);
  await expect
    .poll(() => refresh(page).then(() => page.getByRole("alert").allInnerTexts()))
    .toEqual(["Onetake is not answering. Check that it is running."]);
});
