import { expect, it, onTestFinished, vi } from "vitest";
import { retryAfterMs } from "../src/retry-after.ts";

it.for([
  [{ "retry-after": "7" }, 7000],
  [{ "retry-after": "0.5" }, 500],
  [{ "retry-after": "7", "retry-after-ms": "250" }, 250],
  [{ "retry-after": "7", "retry-after-ms": "soon" }, 7000],
  [{ "retry-after": "Thu, 01 Jan 2026 00:00:30 GMT" }, 30_000],
  [{ "retry-after": "Wed, 31 Dec 2025 00:00:00 GMT" }, 0],
  [{ "retry-after": "-5" }, undefined],
  [{ "retry-after": "" }, undefined],
  [{}, undefined],
])("reads %j as %s", ([headers, expected]) => {
  vi.setSystemTime("2026-01-01T00:00:00Z");
  onTestFinished(() => vi.useRealTimers());
  expect(retryAfterMs(headers)).toBe(expected);
});
