import { describe, expect, it } from "vitest";
import { beginLateTry, failAssembly } from "../src/rules/assembly.ts";
import { keepCheckpoint } from "../src/rules/attempts.ts";
import { abandon, cancel, resend } from "../src/rules/decisions.ts";
import { endLook, loseListener } from "../src/rules/looks.ts";
import { writeOff } from "../src/rules/write-off.ts";
import { PRICE, TERMS, TestJob } from "./job.ts";

const PAYS = { charged: true, writeOff: false };
const resendIt =
  (reckoning = PAYS) =>
  (draft) =>
    resend(draft, "admin", TERMS, reckoning, () => false);

function listening() {
  const job = new TestJob();
  const claim = job.send();
  job.fail(claim, "unknown", { listenUntil: job.now + 900_000 });
  return { job, claim };
}

describe("the failure table", () => {
  it.for([
    ["not_tried", {}, { state: "unsent", attempts: 0, take: 1 }],
    ["unavailable", {}, { state: "unsent", attempts: 1, take: 1 }],
    ["unavailable", { maxRetries: 0 }, { state: "failed" }],
    ["refused", {}, { state: "failed" }],
    ["unknown", {}, { state: "uncertain" }],
    ["unknown", { deduplicates: true }, { state: "unsent", take: 1, inDoubt: true }],
    ["unknown", { resendsAtOnce: true }, { state: "unsent", take: 2 }],
    ["unknown", { resendsAtOnce: true, maxRetries: 0 }, { state: "uncertain" }],
  ])("a send that is %s under %j", ([kind, policy, call]) => {
    const job = new TestJob();
    job.fail(job.send(), kind, { policy });
    expect([job.call(), job.job.charged]).toMatchObject([call, 0]);
  });

  it.for([
    ["unavailable", { state: "unsent", take: 2 }],
    ["refused", { state: "failed" }],
    ["unknown", { state: "uncertain", checkpoint: { taskId: "t" } }],
  ])("a task that ends %s", ([kind, call]) => {
    const job = new TestJob();
    const claim = job.send();
    job.apply((draft) => keepCheckpoint(draft, claim, { checkpoint: { taskId: "t" }, waitMs: 0 }));
    job.fail(job.call(), kind, { policy: { deduplicates: true } });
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
    cancel: (draft) => cancel(draft, "admin"),
    resend: resendIt(),
    "resend, written off": resendIt({ charged: true, writeOff: true }),
    abandon: (draft) => abandon(draft, "admin", PAYS),
  };

  it.for([
    ["nothing", "delivered", "Succeeded", PRICE],
    ["nothing", "unavailable", "Pending", 0],
    ["nothing", "refused", "Failed", 0],
    ["nothing", "unknown", "Uncertain", 0],
    ["cancel", "delivered", "Succeeded", PRICE],
    ["cancel", "unavailable", "Failed", 0],
    ["resend", "delivered", "Succeeded", PRICE],
    ["resend", "refused", "Pending", 0],
    ["resend", "unknown", "Pending", PRICE],
    ["resend, written off", "delivered", "Succeeded", PRICE],
    ["resend, written off", "unknown", "Pending", 0],
    ["abandon", "delivered", "Failed", PRICE],
    ["abandon", "refused", "Failed", 0],
  ])("after %s, a call that proves %s leaves the job %s, charged %i", ([decision, news, status, charged]) => {
    const { job, claim } = listening();
    job.apply(DECISIONS[decision]);
    if (news === "delivered") job.deliver(claim);
    else job.fail(claim, news);
    expect([job.job.status, job.job.charged, job.job.settlesBy]).toEqual([status, charged, undefined]);
  });

  it.for(["out", "unknown", "refused"])("takes up a link that comes after a resend which is %s", (second) => {
    const { job, claim } = listening();
    job.apply(resendIt());
    const resent = job.send();
    if (second !== "out") job.fail(resent, second);
    job.apply((draft) => keepCheckpoint(draft, claim, { checkpoint: { urls: ["/a"] }, waitMs: 0 }));
    expect(job.call()).toMatchObject({ state: "accepted", take: 1 });
    job.deliver(job.call());
    expect(job.job).toMatchObject({ status: "Succeeded", charged: second === "refused" ? PRICE : 2 * PRICE });
  });

  it("gives a refund to the key that paid for the lost take", () => {
    const { job, claim } = listening();
    job.apply((draft) => resend(draft, "key_2", { ...TERMS, keyId: "key_2" }, PAYS, () => false));
    job.deliver(job.send());
    job.fail(claim, "unavailable");
    expect(job.job).toMatchObject({ charged: PRICE, account: { keyId: "key_2" }, earlier: [{ charged: 0 }] });
  });

  it("charges one take when the written-off one wins the race", () => {
    const { job, claim } = listening();
    job.apply(resendIt({ charged: true, writeOff: true }));
    const second = job.send();
    for (const each of [claim, second]) job.deliver(each);
    expect(job.job).toMatchObject({ outputs: [{ name: "1.wav" }], charged: PRICE, writtenOff: PRICE });
    expect(() => job.apply(writeOff)).toThrow("no lost or doubtful attempt");
  });
});

describe("a watch", () => {
  const look = (job, finding = {}) => {
    job.now = job.call().watch.lookAt;
    job.apply((draft) => endLook(draft, { ...job.call(), token: undefined }, { message: "Nothing.", ...finding }));
    return (job.now - 1_000_000) / 1_000;
  };
  function looksOf(finding) {
    const job = new TestJob();
    job.fail(job.send(), "unknown", { policy: { lookMs: 900_000 } });
    const seconds = [];
    while (job.job.settlesBy) seconds.push(look(job, finding));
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
    const { job, claim } = listening();
    job.apply((draft) => loseListener(draft, claim));
    expect([look(job), job.job.settlesBy]).toEqual([0, undefined]);
  });

  it("leaves the job with the doubt of the call that is still open", () => {
    const job = new TestJob(2);
    const claims = [job.send(0), job.send(1)];
    claims.forEach((claim, at) => job.fail(claim, "unknown", { listenUntil: job.now + 100 - at }));
    job.deliver(claims[0]);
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
    job.apply((draft) => beginLateTry(draft, ticket));
    if (job.job.assembly) tries += 1;
    if (how === "fails") job.apply((draft) => failAssembly(draft, ticket, { layer: "service", message: "No." }));
  }
  expect([tries, job.job.status]).toEqual([3, "Failed"]);
});
