import type { Browser, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { ADMIN_KEY } from "./http.ts";

export const button = (within, name: string) => within.getByRole("button", { name, exact: true });
export const go = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();

export async function confirm(page: Page, name: string) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Moves the page's clock past its next refresh, so that a test need not wait for that. */
export const refresh = (page: Page) => page.clock.fastForward(3_100);

/** As a person does it, who is sent to the form on the way to an address below /admin. */
async function signInOnTheWay(page: Page, address: string) {
  await page.goto(address);
  await page.getByLabel("Admin key").fill(ADMIN_KEY);
  await page.keyboard.press("Enter");
  await page.getByLabel("Admin key").waitFor({ state: "detached" });
}

/** Posts what the form would, which spares the browser a page. */
async function signInFirst(page: Page, url: string) {
  await page.request.post(`${url}/admin/sign-in`, { form: { key: ADMIN_KEY }, maxRedirects: 0 });
  await page.goto(`${url}/admin/`);
}

/** Gives the function that signs in on a new page. With a `path` below /admin, it goes there by way of the form. */
export const signingInWith =
  (browser: Browser) =>
  async (url: string, { path, ...options }: Record<string, unknown> = {}) => {
    const page = await browser.newPage({ locale: "en-US", ...options });
    page.setDefaultTimeout(20_000);
    await page.clock.install();
    const faults: string[] = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await (path === undefined ? signInFirst(page, url) : signInOnTheWay(page, `${url}/admin${path}`));
    return page;
  };
