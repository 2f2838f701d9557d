import { expect, it } from "vitest";
import { RotatingToken } from "../src/rotating-token.ts";

it("passes a successor to a worker that starts later, unless that one is given a new token", async () => {
  const shared = new Map<string, string>();
  const store = {
    read: async (key: string) => shared.get(key),
    write: async (key: string, next: string) => void shared.set(key, next),
  };
  const [first, later, reconfigured] = ["old", "old", "new"].map((key) =>
    Object.assign(new RotatingToken(key), { store }),
  );
  first.adopt("successor");
  await Promise.all([later.catchUp(), reconfigured.catchUp()]);
  expect([later.current, reconfigured.current]).toEqual(["successor", "new"]);
});
