import { expect, it } from "vitest";
import { approve, failIfOverdue, halt, reject } from "../src/rules/decisions.ts";
import { SEND_WITHIN_MS } from "../src/rules/timing.ts";
import { stepsOf } from "../src/steps.ts";
import { PRICE, TestJob } from "./job.ts";

const sendsOf = (job) => stepsOf(job.snapshot).filter(({ type }) => type === "send").length;

/** Its first call is out, and its second is unsent. */
function halted() {
  const job = new TestJob(2);
  const fence = job.send();
  job.apply((edit) => halt(edit, "revocation"));
  return { job, fence };
}

it("sends nothing more, and still takes the result of a call that is out", () => {
  const { job, fence } = halted();
  job.deliver(fence);
  expect([sendsOf(job), job.send(1)]).toEqual([0, undefined]);
  expect(job.job).toMatchObject({
    stage: "awaiting_approval",
    haltedBy: "revocation",
    charged: PRICE,
    reserved: PRICE,
  });
});

it("leaves a job alone that has nothing left to send", () => {
  const job = new TestJob();
  const fence = job.send();
  job.apply((edit) => halt(edit, "restore"));
  job.deliver(fence);
  expect(job.job.status).toBe("Succeeded");
});

it("waits without a deadline, and has a whole day again once it is approved", () => {
  const { job, fence } = halted();
  job.deliver(fence);
  job.now += 2 * SEND_WITHIN_MS;
  job.apply(failIfOverdue);
  job.apply((edit) => approve(edit, "awaiting_approval"));
  job.apply(failIfOverdue);
  expect([job.job.status, sendsOf(job)]).toEqual(["Pending", 1]);
  job.now += SEND_WITHIN_MS + 1;
  job.apply(failIfOverdue);
  expect(job.job.failure.code).toBe("deadline_exceeded");
});

it("charges only what was bought when it is rejected", () => {
  const { job, fence } = halted();
  job.deliver(fence);
  job.apply((edit) => reject(edit, "awaiting_approval"));
  expect(job.job).toMatchObject({ status: "Failed", charged: PRICE, reserved: 0 });
});
