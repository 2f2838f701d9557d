import { describe, expect, it } from "vitest";
import { beginLateTry, failAssembly } from "../src/rules/assembly.ts";
import { keepCheckpoint } from "../src/rules/attempts.ts";
import { recordBadAudio } from "../src/rules/bad-audio.ts";
import { abandon, cancel, resend } from "../src/rules/decisions.ts";
import { endLook, loseListener } from "../src/rules/looks.ts";
import { writeOff } from "../src/rules/write-off.ts";
import { PRICE, SETTINGS, TERMS, TestJob } from "./job.ts";

const PAYS = { charged: true, writeOff: false };
const resendIt =
  (lostAttempt = PAYS) =>
  (edit) =>
    resend(edit, "admin", TERMS, lostAttempt, () => false);

function listening() {
  const job = new TestJob();
  const fence = job.send();
  job.fail(fence, "unknown", { listenUntil: job.now + 900_000 });
  return { job, fence };
}

describe("the failure table", () => {
  it.for([
    ["throttled", {}, { state: "unsent", attempts: 0, take: 1 }],
    ["unavailable", {}, { state: "unsent", attempts: 1, take: 1 }],
    ["unavailable", { maxRetries: 0 }, { state: "failed" }],
    ["provider_rejected", {}, { state: "failed" }],
    ["unknown", {}, { state: "uncertain" }],
    ["unknown", { deduplicates: true }, { state: "unsent", take: 1, inDoubt: true }],
    ["unknown", { price: 0 }, { state: "unsent", take: 2 }],
    ["unknown", { price: 0, maxRetries: 0 }, { state: "uncertain" }],
    ["unknown", { price: 0, onUncertain: "hold" }, { state: "uncertain" }],
    ["overloaded", {}, { state: "unsent", attempts: 1 }],
    ["overloaded", { isInOutage: true }, { state: "unsent", attempts: 0 }],
    ["unavailable", { isInOutage: true }, { state: "unsent", attempts: 1 }],
    ["provider_quota", {}, { state: "failed" }],
    ["provider_quota", { isInOutage: true }, { state: "unsent", attempts: 0 }],
  ])("a send that is %s under %j", ([kind, { price, isInOutage, ...settings }, call]) => {
    const job = new TestJob(1, price);
    job.fail(job.send(), kind, { settings, isInOutage });
    expect([job.call(), job.job.charged]).toMatchObject([call, 0]);
  });

  it.for([
    ["unavailable", { state: "unsent", take: 2 }],
    ["provider_rejected", { state: "failed" }],
    ["unknown", { state: "uncertain", checkpoint: { taskId: "t" } }],
  ])("a task that ends %s", ([kind, call]) => {
    const job = new TestJob();
    const fence = job.send();
    job.apply((edit) => keepCheckpoint(edit, fence, { checkpoint: { taskId: "t" }, waitMs: 0 }));
    job.fail(job.call(), kind, { settings: { deduplicates: true } });
    expect(job.call()).toMatchObject(call);
  });

  it("obeys a provider's wait, for an hour at most", () => {
    const job = new TestJob();
    job.fail(job.send(), "unavailable", { waitMs: 86_400_000 });
    expect(job.call().notBefore - job.now).toBe(3_600_000);
  });
});

describe("late news", () => {
  const DECISIONS = {
    nothing: () => {},
    cancel: (edit) => cancel(edit, "admin"),
    resend: resendIt(),
    "resend, written off": resendIt({ charged: true, writeOff: true }),
    abandon: (edit) => abandon(edit, "admin", PAYS),
  };

  it.for([
    ["nothing", "delivered", "Succeeded", PRICE],
    ["nothing", "unavailable", "Pending", 0],
    ["nothing", "provider_rejected", "Failed", 0],
    ["nothing", "unknown", "Uncertain", 0],
    ["cancel", "delivered", "Succeeded", PRICE],
    ["cancel", "unavailable", "Failed", 0],
    ["resend", "delivered", "Succeeded", PRICE],
    ["resend", "provider_rejected", "Pending", 0],
    ["resend", "unknown", "Pending", PRICE],
    ["resend, written off", "delivered", "Succeeded", PRICE],
    ["resend, written off", "unknown", "Pending", 0],
    ["abandon", "delivered", "Failed", PRICE],
    ["abandon", "provider_rejected", "Failed", 0],
  ])("after %s, a call that proves %s leaves the job %s, charged %i", ([decision, news, status, charged]) => {
    const { job, fence } = listening();
    job.apply(DECISIONS[decision]);
    if (news === "delivered") job.deliver(fence);
    else job.fail(fence, news);
    expect([job.job.status, job.job.charged, job.job.settlesBy]).toEqual([status, charged, undefined]);
  });

  it.for(["out", "unknown", "provider_rejected"])("takes up a link that comes after a resend which is %s", (second) => {
    const { job, fence } = listening();
    job.apply(resendIt());
    const resent = job.send();
    if (second !== "out") job.fail(resent, second);
    job.apply((edit) => keepCheckpoint(edit, fence, { checkpoint: { urls: ["/a"] }, waitMs: 0 }));
    expect(job.call()).toMatchObject({ state: "accepted", take: 1 });
    job.deliver(job.call());
    expect(job.job).toMatchObject({ status: "Succeeded", charged: second === "provider_rejected" ? PRICE : 2 * PRICE });
  });

  it("gives a refund to the key that paid for the lost take", () => {
    const { job, fence } = listening();
    job.apply((edit) => resend(edit, "key_2", { ...TERMS, keyId: "key_2" }, PAYS, () => false));
    job.deliver(job.send());
    job.fail(fence, "unavailable");
    expect(job.job).toMatchObject({ charged: PRICE, account: { keyId: "key_2" }, earlier: [{ charged: 0 }] });
  });

  it("charges one take when the written-off one wins the race", () => {
    const { job, fence } = listening();
    job.apply(resendIt({ charged: true, writeOff: true }));
    const second = job.send();
    for (const each of [fence, second]) job.deliver(each);
    expect(job.job).toMatchObject({ outputs: [{ name: "1.wav" }], charged: PRICE, writtenOff: PRICE });
    expect(() => job.apply(writeOff)).toThrow("no lost or doubtful attempt");
  });
});

describe("a watch", () => {
  const look = (job, result = {}) => {
    job.now = job.call().watch.lookAt;
    job.apply((edit) => endLook(edit, { ...job.call(), token: undefined }, { message: "Nothing.", ...result }));
    return (job.now - 1_000_000) / 1_000;
  };
  function looksOf(result) {
    const job = new TestJob();
    job.fail(job.send(), "unknown", { settings: { hasHistory: true, lateReplyMs: 900_000 } });
    const seconds = [];
    while (job.job.settlesBy) seconds.push(look(job, result));
    return { seconds, types: job.events.map(({ type }) => type) };
  }

  it("looks at growing intervals, and then tells once that a person is needed", () => {
    expect(looksOf()).toEqual({
      seconds: [2, 4, 8, 16, 32, 64, 128, 256, 512, 812, 900],
      types: ["sent", "attempt_failed", "uncertain", "checked", "uncertain"],
    });
  });

  it("goes on while the provider cannot be reached, but not past Replicate's hour", () => {
    expect(looksOf({ isUnreachable: true }).seconds.at(-1)).toBe(45 * 60);
  });

  it("ends after one more look when its listener has died", () => {
    const { job, fence } = listening();
    job.apply((edit) => loseListener(edit, fence));
    expect([look(job), job.job.settlesBy]).toEqual([0, undefined]);
  });

  it("leaves the job with the doubt of the call that is still open", () => {
    const job = new TestJob(2);
    const fences = [job.send(0), job.send(1)];
    fences.forEach((fence, at) => job.fail(fence, "unknown", { listenUntil: job.now + 100 - at }));
    job.deliver(fences[0]);
    expect(job.job).toMatchObject({ status: "Uncertain", doubt: { turn: 2 }, settlesBy: job.now + 99 });
  });
});

it.for(["fails", "kills its worker"])("gives an overdue assembly that %s three more tries", (how) => {
  const job = new TestJob(2);
  for (const index of [0, 1]) job.deliver(job.send(index));
  job.now += 86_400_000;
  let tries = 0;
  while (job.job.assembly) {
    const { ticket } = job.job.assembly;
    job.apply((edit) => beginLateTry(edit, ticket));
    if (job.job.assembly) tries += 1;
    if (how === "fails") job.apply((edit) => failAssembly(edit, ticket, { layer: "service", message: "No." }));
  }
  expect([tries, job.job.status]).toEqual([3, "Failed"]);
});

it("only bills bad audio that comes after its call was sent again", () => {
  const job = new TestJob();
  const first = job.send();
  job.fail(first, "unknown");
  job.apply(resendIt({ charged: false, writeOff: false }));
  const second = job.send();
  const report = (fence) => job.apply((edit) => recordBadAudio(edit, fence, { message: "No sound." }, SETTINGS));
  report(first);
  expect([job.job.status, job.job.charged]).toEqual(["Pending", PRICE]);
  for (const fence of [second, second]) report(fence);
  expect(job.job).toMatchObject({ failure: { code: "bad_audio", turn: 1 }, charged: 2 * PRICE, reserved: 0 });
});
