import { expect, it } from "vitest";
import { assemblySlots } from "../src/assemble.ts";
import { webhookSlots } from "../src/deliver-webhook.ts";

/** Starts steps that do not end, until one is put off, and gives how many were started. */
function fill(slots, holder: string) {
  for (let started = 0, tried = 1; ; tried++) {
    void slots.run(holder, () => new Promise(() => started++));
    if (started < tried) return started;
  }
}

it("lets a tenant have 48 webhooks under way, and 16 to one receiver, whatever another has", () => {
  const { tenants, receivers } = webhookSlots();
  expect([fill(tenants, "a"), fill(tenants, "b"), fill(receivers, "a")]).toEqual([48, 48, 16]);
});

it("caps the joins of a process, and gives one tenant only a third of them", () => {
  const { tenants, all } = assemblySlots();
  expect(fill(all, "")).toBe(3 * fill(tenants, "a"));
});
