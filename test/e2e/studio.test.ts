import { readFile } from "node:fs/promises";
import { LIMITS } from "@onetake/contracts";
import type { Page } from "playwright-core";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { button, confirm, go, refresh, signingInWith } from "../support/console.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const browser = await launchBrowser();
const simulator = await startSimulator();
const account = simulator.account("openai");
const { catalogue, variables } = catalogueOf({ one: [account, { maxRetries: 0 }] });
for (const [name, voice] of Object.entries({ two: "nova", three: "onyx", mei_zh: "shimmer" }))
  catalogue.voices[name] = { ...catalogue.voices["one"], voice };
const service = await startService({ catalogue, variables });
const { admin, url } = service;
afterAll(() => Promise.all([browser.close(), service.stop()]).then(simulator.stop));
const signIn = signingInWith(browser);

const PHONE = { viewport: { width: 390, height: 740 } };
const box = (page: Page) => page.locator("main .card > label textarea");
const line = (page: Page, turn: number) => page.getByRole("listitem", { name: `Line ${turn}` });
const bar = (page: Page) => page.getByRole("region", { name: /The next recording|下一次录制/ });
const idOf = (page: Page) => page.url().split("/").at(-1);
const savedOf = async (page: Page) => (await admin.get(`/v1/admin/episodes/${idOf(page)}`)).body.content;

/** Waits for what the page learns only at a refresh. */
const seen = (page: Page, text: string | RegExp) =>
  expect.poll(() => refresh(page).then(() => page.getByRole("main").innerText()), { interval: 300 }).toMatch(text);

/** Opens a new episode in a browser with empty storage. */
async function open(script: string, options = {}) {
  const id = crypto.randomUUID();
  await admin.request("PUT", `/v1/admin/episodes/${id}`, { revision: 0, content: { script } });
  const page = await signIn(url, options);
  await page.goto(`${url}/admin/#/studio/${id}`);
  await box(page).waitFor();
  return page;
}

/** Gives the words that were bought. */
async function record(page: Page, until: string | RegExp = "The recording is up to date") {
  const before = account.bills.length;
  await button(page, "Record").click();
  await seen(page, until);
  return account.bills.slice(before).map(({ text }) => text);
}

async function edit(page: Page, turn: number, words: string) {
  await button(line(page, turn), "Edit").click();
  const field = page.getByRole("dialog").getByRole("textbox");
  const shown = await field.inputValue();
  await field.fill(words);
  await confirm(page, "Save");
  return shown;
}

async function download(page: Page, name: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

it("buys one line for one edit in another browser, and forgets nothing when a free recording is deleted", async () => {
  const script = ["Ana: Alpha.", "Ben: Bravo.", "Ana: Charlie.", "Ben: Delta.", "Ana: Echo."].join("\n");
  const first = await open(script);
  expect(await record(first)).toHaveLength(5);

  const page = await signIn(url);
  await go(page, "Studio");
  await page.getByRole("link", { name: "Ana: Alpha." }).waitFor();
  await button(page, "New episode").click();
  await box(page).fill(script.replace("Delta", "Foxtrot"));
  await bar(page).getByText("Reuse saves").waitFor();
  expect(await record(page)).toEqual(["Foxtrot."]);

  // A title and music change the file, so the old one no longer passes for the episode.
  await page.getByText("Title, music and cover").click();
  await page.getByLabel("Title", { exact: true }).fill("Signals");
  await page.getByLabel("Opening music").setInputFiles(`${import.meta.dirname}/../../examples/episode/theme.mp3`);
  await page.getByText("Opening music · theme.mp3").waitFor();
  await bar(page).getByText("Nothing to buy").waitFor();
  expect(await page.getByRole("link", { name: "Download the MP3" }).count()).toBe(0);
  expect((await download(page, "The earlier MP3")).name).toBe("Signals (earlier).mp3");
  expect(await record(page)).toEqual([]);
  const { name, bytes } = await download(page, "Download the MP3");
  // Given a string and an encoding, Node would look for UTF-16 only at even offsets.
  expect([name, bytes.includes(Buffer.from("Signals", "utf16le"))]).toEqual(["Signals.mp3", true]);

  const project = `Studio ${idOf(page)}`;
  const [free] = (await admin.get(`/v1/admin/jobs?tenant=console&project=${project}`)).body.jobs;
  await first.goto(`${url}/admin/#/jobs/${free.id}`);
  await first.getByText(project, { exact: true }).waitFor();
  await first.getByText("Saved by reuse").waitFor();
  await button(first, "Open in Studio").click();
  await first.waitForURL(/#\/studio\//);
  await first.getByRole("heading", { name: "Signals" }).waitFor();
  expect(idOf(first)).toBe(idOf(page));
  expect(await first.locator("details").textContent()).toContain("theme.mp3");
  await first.getByRole("link", { name: "Download the MP3" }).waitFor();

  await admin.post("/v1/admin/jobs/bulk", { action: "delete", ids: [free.id], confirm: true });
  await seen(page, "Nothing to buy");
  expect(await record(page)).toEqual([]);
  await box(page).fill("Ana: Alpha.");
  await page.getByText("Earlier version").waitFor();
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual([]);
  await go(first, "Usage");
  await first.getByRole("columnheader", { name: "Saved by reuse" }).first().waitFor();
});

it("edits only a line's words, keeps retake marks through typing, and retakes once when the answer is lost", async () => {
  const page = await open("Ana: The first line.\n**Ben** (sad): The secnd line.\n[pause 1s]\nAna: The third.");
  await page.getByText("No effect: sad").waitFor();
  await record(page);
  await button(line(page, 2), "Listen").click();
  await expect
    .poll(() => page.locator("audio").evaluate((audio) => audio.played.length && audio.played.start(0)))
    .toBeGreaterThan(0.7);

  await button(line(page, 3), "Retake").click();
  expect(await edit(page, 2, "The second line.")).toBe("The secnd line.");
  const mended = "Ana: The first line.\n**Ben** (sad): The second line.\n[pause 1s]\nAna: The third.";
  expect(await box(page).inputValue()).toBe(mended);
  await box(page).fill(`Ben: A new start.\n${mended}`);
  await button(line(page, 4), "Keep").waitFor();

  await page.route("**/admin/jobs", (route) =>
    route.request().postData().includes("confirmExecution")
      ? route.fetch().then(() => route.abort())
      : route.fallback(),
  );
  expect((await record(page)).sort()).toEqual(["A new start.", "The second line.", "The third."]);
  expect(await bar(page).innerText()).not.toContain("no answer");

  // A retake alone leaves the script as it was, and the player must still move on to it.
  await page.unrouteAll();
  const player = page.getByRole("region", { name: "Recording", exact: true }).locator("audio");
  const before = await player.getAttribute("src");
  await button(line(page, 1), "Retake").click();
  expect(await record(page)).toEqual(["A new start."]);
  expect(await player.getAttribute("src")).not.toBe(before);
});

it("loses nothing that is typed in two tabs", async () => {
  const left = await open("Ana: Left.\nBen: Middle.\nAna: Right.");
  const right = await signIn(url);
  await right.goto(left.url());
  await box(right).waitFor();
  // The right tab hears nothing until it has typed as well.
  await right.route("**/admin/episodes/*", (route) => route.abort());
  await box(left).fill("Ana: Left, changed.\nBen: Middle.\nAna: Right.");
  await expect.poll(() => savedOf(left)).toMatchObject({ script: expect.stringContaining("changed") });
  await box(right).press("Control+End");
  await right.keyboard.type(" More");
  await bar(right).getByText("not answering").waitFor();
  await right.unrouteAll();
  await seen(right, "Both changes are kept");
  await right.keyboard.type(" words.");

  const both = "Ana: Left, changed.\nBen: Middle.\nAna: Right. More words.";
  await expect.poll(() => refresh(left).then(() => box(left).inputValue())).toBe(both);
  expect(await box(right).inputValue()).toBe(both);
});

it("keeps the last good recording when a mended line is refused or in doubt, and offers the next step", async () => {
  const page = await open("Ana: A safe line.\nBen: Another safe one.");
  await record(page);
  account.fail("content_refused", { match: "Forbidden" });
  await edit(page, 2, "Forbidden words.");
  await record(page, "Edit this line");
  expect(await line(page, 2).innerText()).toContain("The provider refused the content");

  account.fail("reset_after", { match: "Doubtful" });
  await edit(page, 2, "Doubtful words.");
  await record(page, "Line 2 is in doubt");
  await line(page, 2).getByRole("link", { name: "Check its job" }).waitFor();
  expect(await button(page, "Record").isDisabled()).toBe(true);
  expect(await button(line(page, 1), "Listen").isVisible()).toBe(true);
  expect((await download(page, "The earlier MP3")).bytes.length).toBeGreaterThan(0);
  expect(await page.getByRole("main").innerText()).not.toContain("basedOn");

  await button(line(page, 2), "Retake").click();
  expect(await record(page)).toEqual(["Doubtful words."]);

  account.fail("content_refused", { match: "A safe line" });
  await button(line(page, 1), "Retake").click();
  await record(page, "The earlier reading stays");
});

it("answers beside the button on a phone, and takes back that the service is not answering", async () => {
  const page = await open(Array.from({ length: 40 }, (_, at) => `Ana: Long line ${at}.`).join("\n"), PHONE);
  const budget = (budget: object) => admin.request("PUT", "/v1/admin/tenants/console", { budget });
  onTestFinished(async () => void (await budget(null)));
  await line(page, 25).scrollIntoViewIfNeeded();
  await budget({ period: "day", maxJobs: 0 });
  await button(page, "Record").click();
  await bar(page)
    .getByText(/budget/)
    .waitFor();
  const { y, height } = await bar(page).boundingBox();
  expect([y > 0, y + height < PHONE.viewport.height]).toEqual([true, true]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  await budget(null);
  await seen(page, "40 lines to record");

  await page.route("**/v1/**", (route) => route.abort());
  await box(page).fill("Ana: Typed during a restart.");
  await bar(page).getByText("not answering").waitFor();
  await page.unrouteAll();
  await seen(page, /All changes are saved[^]*1 line to record/);
  await expect.poll(() => refresh(page).then(() => page.getByRole("alert").count())).toBe(0);
  expect((await savedOf(page)).script).toBe("Ana: Typed during a restart.");
});

it("says a script's mistakes in Chinese, and shows each one's line", async () => {
  const good = Array.from({ length: 30 }, (_, at) => `小林：第${at}句。`);
  const bad = ["阿明：这是【非常重要】的事。", "小林：（语速 9）快。", "| 甲 | 乙 |"];
  const page = await open(["---", "speed: 1", "---", ...good, ...bad].join("\n"), { locale: "zh-CN" });
  const mistakes = bar(page).getByRole("listitem");
  await mistakes.first().waitFor();
  expect(await bar(page).innerText()).not.toMatch(/[a-z]{3}/i);
  for (const text of bad) {
    await button(mistakes.filter({ hasText: text }), "定位").click();
    const shown = await box(page).evaluate((at) => [
      at.value.slice(at.selectionStart, at.selectionEnd),
      at.scrollTop > 0,
    ]);
    expect(shown).toEqual([text, true]);
  }
  await box(page).fill("---\nvoices：甲\nspeed: 1\n---\n小林：你好。");
  await bar(page).getByText("脚本开头的设置有误").waitFor();
});

it("gives a new role a free voice in the script's language, and leaves a role out of one episode only", async () => {
  const page = await open("Ana: Would you like some 茶?\nBen: Yes, please.\nSam: Not for me.");
  const voices = (...roles: string[]) =>
    Promise.all(roles.map((role) => page.getByLabel(`Voice of ${role}`).inputValue()));
  expect(await voices("Ana", "Ben", "Sam")).toEqual(["one", "two", "three"]);
  await page.getByLabel("Voice of Sam").selectOption("");
  await record(page);
  await box(page).fill("Cara: Good evening.\nAna: Would you like some 茶?\nBen: Yes, please.");
  expect(await voices("Cara", "Ana", "Ben")).toEqual(["three", "one", "two"]);

  await page.getByText("All changes are saved").waitFor();
  await go(page, "Studio");
  await page.getByRole("link", { name: "Cara: Good evening." }).waitFor();
  await button(page, "New episode").click();
  await box(page).fill("Ben: Welcome back.\nSam: Thank you.");
  expect(await voices("Ben", "Sam")).toEqual(["two", "one"]);
});

it("takes over the episode that a browser kept, opens any dialogue, and erases an episode's text", async () => {
  const page = await signIn(url);
  const kept = {
    ...{ script: "Ana: Kept in a browser.", voices: { Ana: "three" }, usualVoices: {}, isProse: false, title: "Old" },
    ...{ files: {}, retake: [], requestId: "studio-0123456789abcdef", sent: [], jobIds: [], recorded: [] },
  };
  await page.evaluate((json) => localStorage.setItem("onetake.episode", json), JSON.stringify(kept));
  await go(page, "Studio");
  await page.getByRole("link", { name: "Old", exact: true }).click();
  expect(await page.getByLabel("Voice of Ana").inputValue()).toBe("three");
  expect(await page.evaluate(() => localStorage.length)).toBe(0);

  const request = { script: "Zed: Secret SQL.", voiceMapping: { Zed: "two" }, pronunciations: { SQL: "sequel" } };
  const job = await (
    await service.caller()
  ).run("dialogue", { ...request, speed: 1.5, tags: { title: "Theirs", track: 3 } });
  await page.goto(`${url}/admin/#/jobs/${job.id}`);
  await button(page, "Open in Studio").click();
  expect(await page.getByLabel("Voice of Zed").inputValue()).toBe("two");
  expect(await record(page)).toEqual(["Secret sequel."]);

  const id = idOf(page);
  await page.getByText("All changes are saved").waitFor();
  await go(page, "Studio");
  await button(page.getByRole("listitem").filter({ hasText: "Theirs" }), "Delete").click();
  await confirm(page, "Delete the episode");
  expect(await service.redis.exists(`onetake:episode:${id}`)).toBe(0);
  expect(JSON.stringify(await service.redis.hgetall("onetake:episodes"))).not.toMatch(/Secret|Theirs/);
});

it("saves an episode only for the admin, over the revision that was read, and within the limits", async () => {
  const own = await startService({ idle: true });
  onTestFinished(own.stop);
  const save = async (id: string, revision: number, script: string, by = own.admin) =>
    (await by.request("PUT", `/v1/admin/episodes/${id}`, { revision, content: { script } })).body;
  expect(await save("a", 0, "One")).toMatchObject({ revision: 1 });
  expect(await save("a", 1, "Two")).toMatchObject({ revision: 2 });
  expect(await save("a", 1, "Two")).toMatchObject({ revision: 2 });
  expect(await save("a", 1, "Three")).toMatchObject({ code: "wrong_state" });
  expect(await save("gone", 1, "One")).toMatchObject({ code: "not_found" });
  expect(await save("a:b", 0, "One")).toMatchObject({ code: "invalid_request" });
  expect(await save("a", 2, "x".repeat(LIMITS.proseChars + 1))).toMatchObject({ code: "invalid_request" });
  expect(await save("a", 2, "One", await own.caller())).toMatchObject({ code: "forbidden" });
  const { content } = await own.ledger.episodes.get("a");
  await times(LIMITS.episodes - 1, (at) => own.ledger.episodes.save({ id: `${at}`, revision: 0, content }));
  expect(await save("b", 0, "One")).toMatchObject({ code: "too_large" });
  expect(await save("a", 2, "Three")).toMatchObject({ revision: 3 });
});

const planOf = async (content: object) => (await admin.post("/v1/admin/episodes/planned/plan", content)).body;

it("plans long prose with front matter, and gives the reason when a script is too long", async () => {
  const paragraphs = "A paragraph of some length, with a few words in it.\n".repeat(1_200);
  const { lines, offer } = await planOf({ script: `---\nspeed: 1.5\n---\n${paragraphs}`, isProse: true });
  expect([lines.length, offer.job.speed]).toEqual([1_200, 1.5]);

  const tooLong = { errors: [{ reason: "too_long" }] };
  expect((await planOf({ script: `Ana: ${"word ".repeat(LIMITS.scriptChars / 5)}` })).refusal).toMatchObject(tooLong);
  expect((await planOf({ script: "Ana: Wait. [pause 30s]\n".repeat(130) })).refusal).toMatchObject(tooLong);
  expect(await planOf({ script: "x".repeat(LIMITS.proseChars + 1), isProse: true })).toMatchObject(tooLong);
});

it("marks a suspect line until it is retaken, and says at its line that audio was bad", async () => {
  account.fail("long_pause", { match: "Doubtful" });
  const page = await open("Ana: Certain.\nBen: Doubtful.");
  await record(page, "It has a long silence. Listen to this line");
  expect(await line(page, 1).innerText()).not.toContain("silence");
  account.fail("silent", { match: "Doubtful" });
  await button(line(page, 2), "Retake").click();
  await record(page, "The audio did not say the text. The earlier reading stays");
  await button(line(page, 2), "Retake").click();
  expect(await record(page)).toEqual(["Doubtful."]);
  expect(await line(page, 2).innerText()).not.toContain("silence");
});

it("takes a file, shows its chapters and cast, and downloads the book", async () => {
  const page = await signIn(url);
  await go(page, "Studio");
  const text =
    '# Locks\n\n## Upper\n\n"Open the sluice," said Ann.\n\n![A gate](gate.png)\n\n## Lower\n\nThe basin filled.';
  const choose = (name: string, content: string) =>
    page.getByLabel("make an audiobook").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await choose("locks.md", text);
  await page.getByRole("region", { name: "Not read" }).getByText("A gate").waitFor();
  await page.getByLabel("A character’s name").fill("Ann");
  await button(page, "Add to the cast").click();
  await page.getByLabel("Ann · 1 line").waitFor();
  await page.getByLabel("Only these chapters").fill("2");
  await bar(page).getByText("1 chapter to record").waitFor();
  const release = account.hold();
  const recording = record(page, "The chapters are recorded");
  await page.getByRole("progressbar").waitFor();
  release();
  expect((await recording).toSorted()).toEqual(["Lower", "The basin filled."]);

  await page.getByLabel("Only these chapters").fill("");
  await bar(page).getByText("1 chapter to record").waitFor();
  expect(await record(page, "The chapters are recorded")).toHaveLength(4);
  await button(page, "Join them into one file").click();
  await seen(page, "Download the book");
  const { name, bytes } = await download(page, "Download the book");
  expect([name, bytes.toString("latin1", 4, 11)]).toEqual(["Locks.m4b", "ftypM4B"]);

  await button(page, "Close the file").click();
  await choose("talk.txt", "Ana: Up we go.\nBen: Down again.\nAna: And out.");
  await button(page, "Open it as an episode").click();
  await line(page, 3).waitFor();
});
