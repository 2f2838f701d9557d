/** Any order of reports, looks and decisions, against a model of what the provider really billed. */
import { Problem } from "@onetake/contracts";
import fc from "fast-check";
import { expect, it } from "vitest";
import { postingsFor } from "../src/money/postings.ts";
import { keepCheckpoint, succeed } from "../src/rules/attempts.ts";
import { abandon, askForCheck, cancel, resend, retry } from "../src/rules/decisions.ts";
import { recordSendFailure } from "../src/rules/failures.ts";
import { endLook, resendByRule } from "../src/rules/looks.ts";
import { park, unpark } from "../src/rules/parking.ts";
import { writeOff } from "../src/rules/write-off.ts";
import { hasWork, stepsOf } from "../src/steps.ts";
import { failureOf, PRICE, SETTINGS, TERMS, TestJob } from "./job.ts";

const WORKERS = ["send", "send", "send", "late", "rescue", "look", "park", "unpark"];
const REPLIES = ["delivered", "accepted", "throttled", "unavailable", "provider_rejected", "unknown"];
const PEOPLE = ["cancel", "check", "retry", "resend", "abandon", "writeOff"];

const runs = (actions) =>
  fc.record({
    callCount: fc.integer({ min: 1, max: 3 }),
    hasHistory: fc.boolean(),
    steps: fc.array(fc.record({ action: fc.constantFrom(...actions), pick: fc.nat(5), twice: fc.boolean() }), {
      maxLength: 40,
      size: "max",
    }),
  });

/** Plays the steps, calls `check` after each, and gives the takes of each call that the provider billed or may have. */
function play({ callCount, hasHistory, steps }, check = () => {}, resendRule = undefined) {
  const job = new TestJob(callCount);
  const out = [];
  const billed = Array.from({ length: callCount }, () => new Set());
  const settings = { ...SETTINGS, hasHistory, canPoll: hasHistory };
  const orResend = (index, rule) => (edit) => {
    rule(edit);
    if (resendRule) resendByRule(edit, index, resendRule);
  };
  const fail = (fence, kind, more?) =>
    orResend(fence.index, (edit) => recordSendFailure(edit, fence, failureOf(kind), { settings, ...more }));

  function ruleFor(action, pick) {
    const call = { ...job.call(pick % callCount), token: undefined };
    if (REPLIES.includes(action)) {
      const fence = out.splice(pick % out.length, 1)[0] ?? (call.state === "accepted" && call);
      if (!fence) return;
      const { index, take } = fence;
      if (!["delivered", "accepted", "unknown"].includes(action)) billed[index].delete(take);
      if (action === "accepted")
        return (edit) => keepCheckpoint(edit, fence, { checkpoint: { taskId: "t" }, waitMs: 0 });
      if (action !== "delivered") return fail(fence, action);
      return (edit) => succeed(edit, index, { take, files: [{ name: "a.wav" }], warnings: [] });
    }
    const lostAttempt = { charged: true, writeOff: pick % 2 === 1 };
    return {
      send() {
        const fence = !call.isParked && job.send(call.index);
        if (!fence) return;
        expect(billed[call.index], "a take that may be billed is sent again").not.toContain(fence.take);
        billed[call.index].add(fence.take);
        out.push(fence);
      },
      late: () => out.length > 0 && fail(out[pick % out.length], "unknown", { listenUntil: job.now + 9_000 }),
      rescue: () => call.state === "sending" && fail(call, "unknown"),
      look() {
        job.now += 10_000 * pick;
        return orResend(call.index, (edit) => endLook(edit, call, { message: "Nothing." }));
      },
      park: () => (edit) => park(edit, call),
      unpark: () => (edit) => unpark(edit, call.index),
      cancel: () => (edit) => cancel(edit, "admin"),
      check: () => askForCheck,
      retry: () => (edit) => retry(edit, "admin", { ...TERMS, day: `2027-01-0${pick + 1}` }),
      resend: () => (edit) => resend(edit, "admin", TERMS, lostAttempt, () => false),
      abandon: () => (edit) => abandon(edit, "admin", lostAttempt),
      writeOff: () => writeOff,
    }[action]();
  }

  for (const { action, pick, twice } of steps) {
    const rule = ruleFor(action, pick);
    try {
      for (let times = twice ? 2 : 1; rule && times > 0; times--) job.apply(rule);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
    check(job, billed);
  }
  return { job, billed };
}

const holds = (actions, predicate) =>
  fc.assert(
    fc.property(runs(actions), (run) => void predicate(run)),
    { seed: 10, numRuns: 150 },
  );

it("never pays twice for a call unless a person or onUncertain says so", () => {
  holds([...WORKERS, ...REPLIES, "cancel", "check", "retry"], (run) =>
    play(run, (_job, billed) => expect(Math.max(...billed.map(({ size }) => size))).toBeLessThanOrEqual(1)),
  );
});

it("buys a call by rule at most maxRetries more times", () => {
  holds([...WORKERS, "late", "look", "unknown", "unknown", "check"], (run) => {
    const { billed } = play(run, undefined, { terms: TERMS, maxRetries: 1 });
    expect(Math.max(...billed.map(({ size }) => size))).toBeLessThanOrEqual(2);
  });
});

it("keeps a job's counts, money and steps in step with its calls", () => {
  const check = ({ snapshot }, billed) => {
    const { job } = snapshot;
    const calls = [...snapshot.calls.values()];
    const count = (has) => calls.filter(has).length || undefined;
    const states = Object.fromEntries(calls.map(({ state }) => [state, count((call) => call.state === state)]));
    expect([job.tally, job.watches, job.parked, job.checks]).toEqual([
      states,
      ...["watch", "isParked", "checking"].map((name) => count((call) => call[name])),
    ]);

    const cost = job.charged + (job.writtenOff ?? 0);
    expect(cost).toBe(calls.flatMap((call) => Object.values(call.billed ?? {})).reduce((sum, each) => sum + each, 0));
    expect(job.charged, "each result is paid for").toBeGreaterThanOrEqual((job.tally.done ?? 0) * PRICE);
    expect(cost, "nothing is charged that cannot have been billed").toBeLessThanOrEqual(
      billed.reduce((sum, { size }) => sum + size * PRICE, 0),
    );
    if (job.status === "Succeeded" || job.status === "Failed") expect(job.reserved).toBe(0);
    const posted = [...postingsFor([], [job]).values()];
    const costs = posted.filter(({ field }) => field === "cost");
    expect(costs.reduce((sum, { amounts }) => sum + amounts[0], 0)).toBe(job.charged + job.reserved);
    expect(posted.flatMap(({ amounts }) => amounts).filter((amount) => amount < 0)).toEqual([]);

    expect(Boolean(job.settlesBy)).toBe(Boolean(job.watches));
    if (job.status === "Pending" || job.settlesBy) {
      expect(hasWork(snapshot)).toBe(true);
      expect(stepsOf(snapshot).filter(({ type }) => type !== "deliver").length + (job.parked ?? 0)).toBeGreaterThan(0);
    }
  };
  holds([...WORKERS, ...REPLIES, ...PEOPLE], (run) => {
    play(run, check);
    play(run, check, { terms: TERMS, maxRetries: 1 });
  });
});
