/** Plays a random history on a service of its own, lets it settle, and checks the promises. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { checkMoney, checkNothingIsLeft, checkNothingIsPaidTwice, checkWhatIsShown } from "./promises.ts";
import { decide, erase, STEPS } from "./steps.ts";
import { World } from "./world.ts";

/** Each history dwells on some kinds of step and leaves others out, which reaches deeper than an even mix would. */
const anyHistory = fc.tuple(...Object.keys(STEPS).map(() => fc.constantFrom(0, 1, 1, 3))).chain((emphases) => {
  const steps = Object.entries(STEPS).map(([name, { weight, given }], at) => ({
    weight: weight * emphases[at] + (name === "dialogue" ? 3 : 0),
    // A step that is not followed by a rest overlaps the next.
    arbitrary: fc.record({ name: fc.constant(name), given, rests: fc.boolean() }),
  }));
  return fc.array(fc.oneof(...steps), { minLength: 50, maxLength: 50 });
});

/** A seed gives one history. It fixes the steps but not their timing, so a failure may take a few tries to come again. */
export const historyOf = (seed: number) => fc.sample(anyHistory, { seed, numRuns: 1, unbiased: true })[0];

export type History = ReturnType<typeof historyOf>;

/** The admin decides on each job that needs a person, until none is open. */
async function endEveryJob(world: World) {
  await world.until("Jobs are open that the admin cannot end", async () => {
    await world.settle();
    const open = (await world.list()).filter(({ status }) => status === "Pending" || status === "Uncertain");
    for (const [at, job] of open.entries())
      await (job.stage
        ? decide(world, job, at % 2 === 0 ? "approve" : "reject")
        : world.ask("admin", "POST", `/v1/jobs/${job.id}/recover`, { action: "abandon" }));
    return open.length === 0;
  });
}

async function eraseEverything(world: World) {
  for (const id of world.drafts) await world.ask("admin", "POST", `/v1/admin/drafts/${id}/withdraw`);
  // Erasing a job erases its drafts, and the jobs that published them.
  for (const job of world.jobs.values()) await erase(world, job);
  const { drafts } = (await world.ask("plain", "GET", "/v1/drafts?limit=50")).body;
  assert.deepEqual(
    drafts.filter(({ content }) => content),
    [],
    "Drafts have kept their words",
  );
  const kept = (await world.list()).filter(({ input }) => input !== null);
  assert.deepEqual(
    kept.map(({ id }) => id),
    [],
    "These jobs cannot be erased",
  );
}

/** Gives how many jobs and bills it made. A failure's message ends with all that was asked and answered. */
export async function play(history: History) {
  const world = await World.start();
  try {
    for (const { name, given, rests } of history) {
      world.log.push(`# ${name} ${JSON.stringify(given)}${rests ? ", then rest" : ""}`);
      await STEPS[name].play(world, given);
      if (rests) await world.rest();
      await world.list();
    }
    world.log.push("# settle");
    await world.settle();
    await checkWhatIsShown(world);
    await endEveryJob(world);
    await checkWhatIsShown(world);
    await checkMoney(world);
    checkNothingIsPaidTwice(world);
    await eraseEverything(world);
    await checkNothingIsLeft(world);
    assert.deepEqual(world.serverErrors, []);
    return { jobs: world.jobs.size, bills: world.providers.bills.length };
  } catch (cause) {
    throw new Error([cause.message, ...(await world.story(cause.message))].join("\n"), { cause });
  } finally {
    await world.stop();
  }
}
