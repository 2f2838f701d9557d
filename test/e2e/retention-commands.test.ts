import { rmSync } from "node:fs";
import { join } from "node:path";
import { expireJobsOnce } from "@onetake/worker";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

const simulator = await startSimulator();
const account = simulator.account("openai");
const service = await startService(catalogueOf({ studio: account }, { retention: { jobsDays: 30 } }));
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller({ name: "夜班" });
const workspace = workspacesFor(service.url, caller.key);

it("prunes one customer's finished jobs, only after showing them, and keeps their charges", async () => {
  const { run, json } = workspace();
  const make = (customer: string, by = caller) =>
    by.run("speech", { voiceId: "studio", text: `For ${customer}.`, metadata: { customer } });
  const [gone, other, foreign] = [await make("ana"), await make("ben"), await make("ana", await service.caller())];
  const holder = await service.caller({ tenant: caller.tenant, approveAbove: 0 });
  const open = await holder.submit("speech", { voiceId: "studio", text: "Held.", metadata: { customer: "ana" } });

  const [unfiltered, unconfirmed] = await Promise.all([
    run("jobs prune --yes"),
    run("jobs prune --metadata customer=ana"),
  ]);
  expect(unfiltered.exitCode).toBe(2);
  expect(unconfirmed).toMatchObject({ exitCode: 2, stdout: expect.stringMatching(`${gone.id}.*For ana`) });
  expect(await json("jobs prune --metadata customer=ana --yes")).toMatchObject({
    erased: [gone.id],
    kept: [{ id: open.id }],
  });
  const jobs = await Promise.all([gone, other, foreign].map(({ id }) => service.admin.job(id)));
  expect(jobs.map(({ input }) => input?.text)).toEqual([undefined, "For ben.", "For ana."]);
  expect((await run("usage --csv")).stdout).toContain(`"夜班","${caller.keyId}","speech",2,0.00024,`);
});

it("buys nothing again for files that were saved before their jobs expired", async () => {
  const { run, json, write, cwd } = workspace();
  write("lines.csv", "name,text,voice\none,First line.,studio\ntwo,Second line.,studio\n");
  write("book.txt", "A short book.\n");
  const commands = ["say Hello. -o hello.wav --voice studio --yes", "narrate book.txt -o book --voice studio --yes"];
  const [said, book] = await Promise.all([...commands, "batch lines.csv -o out --format wav --yes"].map(json));
  await run("say Other. -o hello.mp3 --voice studio --yes");
  const billed = account.bills.length;
  service.clock.aheadMs += 31 * 24 * 60 * 60_000;
  while (await expireJobsOnce(service));
  rmSync(join(cwd, "out/two.wav"));
  write("lines.csv", "name,text,voice\nfirst,First line.,studio\ntwo,Second line.,studio\n");

  const [saidAgain, bookAgain] = await Promise.all(commands.map(json));
  expect([saidAgain.files, bookAgain.files]).toEqual([said.files, book.files]);
  expect((await run("batch lines.csv -o out --format wav")).stderr).toMatch(/2 rows, 1 new job.*Nothing was bought/s);
  // The other format holds other words, and is not taken for these.
  expect((await run("say Other. -o hello.wav --voice studio")).stderr).toMatch(/1 call to buy.*Nothing was bought/s);
  expect(account.bills).toHaveLength(billed);
  expect((await json("batch lines.csv -o out --format wav --yes")).rows).toMatchObject([
    { status: "Succeeded", file: "first.wav" },
    { status: "Succeeded", file: "two.wav" },
  ]);
  expect(await run("batch lines.csv -o out --format wav")).toMatchObject({ exitCode: 0, stderr: "" });
  expect(account.bills.slice(billed).map(({ text }) => text)).toEqual(["Second line."]);
});
