/** The console shows what is true, in words for a person, and loses nothing of theirs. */
import { serveOnLoopback } from "@onetake/testing/loopback";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { button, confirm, go, refresh, signingInWith } from "../support/console.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const SHOW = {
  type: "podcast",
  tenant: "show",
  title: "Show",
  description: "A show",
  language: "en",
  category: "Arts",
  ownerEmail: "owner@example.com",
};
const PHONE = { viewport: { width: 390, height: 700 } };

const browser = await launchBrowser();
const simulator = await startSimulator();
afterAll(() => browser.close().then(simulator.stop));
const signIn = signingInWith(browser);

async function start() {
  const [account, spare] = [simulator.account("openai"), simulator.account("openai")];
  const service = await startService(catalogueOf({ studio: account, spare }, { channels: { show: SHOW } }));
  onTestFinished(() => service.stop());
  return { service, account, spare, url: service.url };
}

const line = (text: string, more = {}) => ({ voiceId: "studio", text, ...more });
const dialog = (page) => page.getByRole("dialog");

it("names its own jobs by their titles, offers each action that the API takes, and keeps a ticked row true", async () => {
  const { service, account, url } = await start();
  const made = { kind: "cards", requestId: "try-1", confirmExecution: "try-1", text: "# **存钱**秘籍\n\n先存。" };
  const { body: cards } = await service.admin.post("/v1/admin/jobs", made);
  const page = await signIn(url, { path: "/#/jobs" });
  await page.getByRole("listitem").getByText("存钱秘籍", { exact: true }).waitFor();
  await expect.poll(async () => (await service.admin.get(`/v1/admin/jobs/${cards.id}`)).body.status).toBe("Succeeded");
  await page.getByRole("link", { name: "try-1" }).click();
  expect(await page.getByRole("link", { name: "Download" }).first().getAttribute("download")).toBe("存钱秘籍-1.png");

  const caller = await service.caller();
  account.fail("bad_request", { times: 2 });
  const [first, second] = await times(2, () => caller.run("speech", line("Refused.")));
  expect(first.error.code).toBe("provider_rejected");
  await page.goto(`${url}/admin/#/jobs/${first.id}`);
  await button(page, "Retry").click();
  await confirm(page, "Retry 1 job");
  expect((await caller.settled(first.id)).status).toBe("Succeeded");

  await go(page, "Jobs");
  await page.getByLabel("Status").selectOption("Failed");
  await page.getByLabel(`Select ${second.requestId}`).check();
  await caller.post(`/v1/jobs/${second.id}/retry`);
  await caller.settled(second.id);
  await refresh(page);
  await page.getByRole("listitem").filter({ hasText: second.requestId }).getByText("Succeeded").waitFor();

  account.fail("reset_after");
  const lost = await caller.run("speech", line("Lost."));
  await caller.post(`/v1/jobs/${lost.id}/cancel`);
  await page.goto(`${url}/admin/#/jobs/${lost.id}`);
  await button(page, "Resend").click();
  await confirm(page, "Resend 1 job");
  expect((await caller.settled(lost.id)).status).toBe("Succeeded");
});

it("needs you for a provider that is off with jobs waiting, and not for one that is idle after a fault", async () => {
  const { service, spare, url } = await start();
  const caller = await service.caller({ approveAbove: 0 });
  const other = await service.caller();
  spare.fail("no_credit", { times: 5 });
  await times(5, () => other.run("speech", line("No credit.", { voiceId: "spare" })));
  service.clock.aheadMs += 3_600_000;
  const { id } = await caller.submit("speech", line("Waits."));
  await service.admin.request("PUT", "/v1/admin/providers/studio", { enabled: false });
  await service.admin.post(`/v1/admin/jobs/${id}/approve`);

  const waiting = (await signIn(url)).getByRole("region", { name: "Waiting providers" });
  await waiting.getByText("studio is switched off.").waitFor();
  expect(await waiting.getByRole("listitem").count()).toBe(1);
});

it("says a form's mistake by its field, warns on Back from a new key, and follows a link from another site", async () => {
  const { service, url } = await start();
  await service.caller({ tenant: "Night Press" });
  const page = await signIn(url, { path: "/#/jobs", ...PHONE });
  await go(page, "Keys");
  await button(page, "New key").click();
  await dialog(page).getByLabel("Name").fill("till");
  await dialog(page).getByRole("combobox", { name: "Tenant" }).selectOption({ label: "A new tenant…" });
  await page.getByLabel("The new tenant's name").fill("night-press");
  await dialog(page).getByRole("combobox", { name: "Budget" }).selectOption("day");
  const mistake = async (words: string) => {
    await button(page, "Save").click();
    const { y, height } = await dialog(page).getByRole("alert").filter({ hasText: words }).boundingBox();
    expect([y > 0, y + height <= PHONE.viewport.height]).toEqual([true, true]);
    return page.evaluate(() => document.activeElement.name);
  };
  expect(await mistake("“Daily” needs a cost limit or a job limit.")).toBe("maxCost");
  await page.getByLabel("Cost limit", { exact: true }).fill("5");
  expect(await mistake("A tenant has almost this name already.")).toBe("tenant");
  await page.getByLabel("The new tenant's name").fill("Day Press");
  await button(page, "Save").click();
  await button(page, "Copy").waitFor();
  await page.goBack();
  await page.getByText("You have not copied the key.").waitFor();
  await confirm(page, "Close");

  const link = `<a href="${url}/admin/#/usage">Usage</a>`;
  const elsewhere = await serveOnLoopback((_, response) => response.setHeader("content-type", "text/html").end(link));
  onTestFinished(elsewhere.stop);
  // To a browser, localhost and 127.0.0.1 are different sites.
  await page.goto(elsewhere.url.replace("127.0.0.1", "localhost"));
  await page.getByRole("link").click();
  await page.getByRole("heading", { name: "Usage" }).waitFor();
});

it("keeps a new key on show when another page's quote comes late", async () => {
  const page = await signIn((await start()).url);
  let answer!: () => void;
  const isLate = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/v1/admin/jobs", (route) => isLate.then(() => route.continue()));
  await go(page, "Try it");
  await page.getByLabel("Prompt").fill("A harbour");
  await button(page, "Get a quote").click();
  await go(page, "Keys");
  await button(page, "New key").click();
  await page.getByLabel("Name", { exact: true }).fill("Agent");
  await page.getByRole("dialog").getByRole("combobox").first().selectOption("console");
  await button(page, "Save").click();
  await button(page, "Copy").waitFor();
  await Promise.all([page.waitForResponse("**/v1/admin/jobs"), answer()]);
  // The page reloads its data once it has dealt with the answer.
  await page.waitForResponse("**/v1/admin/keys?*");
  expect(await page.getByRole("dialog").getByLabel("Key", { exact: true }).inputValue()).toMatch(/^otk_/);
});

it("shows what a key can really spend, tells it from the revoked one, and keeps money whole on a phone", async () => {
  const { service, url } = await start();
  const [tenant, name] = ["night-press-audiobooks", "production-backend"];
  const old = await service.caller({ tenant, name });
  await old.run("speech", line("a".repeat(1_000)));
  await service.admin.request("DELETE", `/v1/admin/keys/${old.keyId}`);
  await (await service.caller({ tenant, name, budget: { period: "month", maxCost: 9 } })).run("speech", line("b"));
  await service.admin.request("PUT", `/v1/admin/tenants/${tenant}`, { budget: { period: "month", maxCost: 1 } });

  const page = await signIn(url, { path: "/#/usage", ...PHONE });
  await page.getByRole("listitem").filter({ hasText: name }).getByText("0.984985 USD left").waitFor();
  const sum = page
    .getByRole("row")
    .filter({ hasText: `${name} · Revoked` })
    .getByText("0.015000 USD");
  const { x, width } = await sum.boundingBox();
  expect(x + width).toBeLessThan(PHONE.viewport.width);
});

it("shows what an edit changed and all of its preview, counts every draft, and calls a withdrawn one so", async () => {
  const { service, url } = await start();
  const agent = await service.caller({ tenant: "show" });
  const { id: audio } = await agent.run("speech", line("An episode.", { format: "mp3" }));
  const write = async (title: string, more = {}) =>
    (await agent.post("/v1/drafts", { platform: "show", title, content: "Notes.", audio, ...more })).body;
  const decide = ({ id }, decision: string) => service.admin.post(`/v1/admin/drafts/${id}/${decision}`);
  const first = await write("Fog");
  await decide(first, "approve");
  const edit = await write("Fog", { replaces: first.id, content: `${"More notes.\n\n".repeat(30)}The end.` });

  const page = await signIn(url, { path: "/#/drafts" });
  const row = page.getByRole("listitem", { name: "Fog" });
  await row.getByText("This replaces a draft that you approved. It changes the text.").waitFor();
  const end = row.frameLocator("iframe").getByText("The end.");
  await expect.poll(() => end.evaluate((words) => words.getBoundingClientRect().bottom < innerHeight)).toBe(true);

  await decide(edit, "approve");
  const { task_id } = (await agent.post("/v1/tools/publish_draft", { draft_id: edit.id })).body;
  await decide(edit, "withdraw");
  await refresh(page);
  await row.getByText("Withdrawn").waitFor();
  const { body: task } = await agent.post("/v1/tools/get_task", { task_id });
  expect([task.published_url, task.message]).toEqual([undefined, expect.stringContaining("withdrawn")]);

  for (let number = 1; number < 20; number++) await write(`Draft ${number}`);
  await refresh(page);
  await page.getByRole("listitem", { name: "Draft 19" }).waitFor();
  expect(await button(page, "Older").count()).toBe(0);
  for (const title of ["X", "Y", "Z"]) await write(title);
  await go(page, "Needs you");
  await refresh(page);
  await page.getByText("2 more are waiting").waitFor();
});

it("runs the example at /docs on a catalogue of one's own", async () => {
  const { service, url } = await start();
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(`${url}/docs`);
  await page.getByRole("button", { name: "Authorize" }).click();
  await page
    .locator(".auth-container input")
    .first()
    .fill((await service.caller()).key);
  await Promise.all([page.waitForResponse(/v1\/models$/), page.keyboard.press("Enter")]);
  await page.locator(".close-modal").click();
  await page.locator('[data-path="/v1/jobs/speech"]').click();
  await button(page, "Try it out").click();
  const [reply] = await Promise.all([page.waitForResponse(/jobs\/speech$/), button(page, "Execute").click()]);
  expect(await reply.json()).toMatchObject({ id: expect.stringMatching(/^job_/), input: { voiceId: "studio" } });
});
