import { expect, it } from "vitest";
import {
  blockingError,
  circuitOf,
  noteAnswer,
  noteFault,
  startProbe,
  tenantToProbe,
  withoutStale,
} from "../src/lanes/breaker.ts";

const call = (jobId, target = "bad", tenant = "a") => ({ jobId: `${jobId}`, index: 0, target, tenant });

function after(calls) {
  const breaker = { circuits: [] };
  for (const each of calls) noteFault(breaker, each, "provider_unavailable", 0);
  return breaker;
}
const FIVE = [1, 2, 3, 4, 5].map((id) => call(id));

it.for([
  ["four faults", FIVE.slice(1), []],
  ["five of one job", FIVE.map(() => call(1)), []],
  ["five of one voice", FIVE, ["bad"]],
  ["four of one voice and then one of another", [...FIVE.slice(1), call(6, "good")], ["good"]],
])("after %s", ([, calls, held]) => {
  const breaker = after(calls);
  expect(["bad", "good"].filter((target) => blockingError(breaker, call(9, target)))).toEqual(held);
});

it("is closed only by an answer for the same voice, or by time", () => {
  const breaker = after(FIVE);
  noteAnswer(breaker, "good");
  expect(blockingError(breaker, call(9))).toBe("provider_unavailable");
  expect(withoutStale(breaker, 300_000).circuits).toEqual([]);
  noteAnswer(breaker, "bad");
  expect(blockingError(breaker, call(9))).toBeUndefined();
});

it("tries each new tenant after a second, and then rotates at doubling waits", () => {
  const breaker = after(FIVE);
  const probes = [];
  for (let now = 0; now <= 60_000; now += 500) {
    const seen = structuredClone(circuitOf(breaker, "bad"));
    const tenant = tenantToProbe(seen, ["a", "b", "c"], now);
    if (!tenant) continue;
    const probe = call(now, "bad", tenant);
    expect([startProbe(breaker, seen, probe, now), startProbe(breaker, seen, probe, now)]).toEqual([
      "ping_first",
      undefined,
    ]);
    expect([blockingError(breaker, probe), blockingError(breaker, call(9))]).toEqual([
      undefined,
      "provider_unavailable",
    ]);
    noteFault(breaker, probe, "provider_unavailable", now);
    probes.push(`${tenant} ${now / 1_000}`);
  }
  expect(probes).toEqual(["b 1", "c 2", "a 6", "b 14", "c 30"]);
});
