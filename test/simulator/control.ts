import type { IncomingMessage } from "node:http";
import { z } from "zod";
import type { Account } from "./account.ts";
import { FAULTS, STEPS } from "./faults.ts";
import { firstIssue, json, type Reply } from "./protocol.ts";

const FaultOrder = z.strictObject({
  fault: z.enum(FAULTS),
  times: z
    .string()
    .regex(/^([1-9]\d*|always)$/, "must be a count from 1, or always")
    .transform((times) => (times === "always" ? Infinity : Number(times)))
    .optional(),
  step: z.enum(STEPS).optional(),
  match: z.string().optional(),
});

function fail(account: Account, query: URLSearchParams) {
  const order = FaultOrder.safeParse(Object.fromEntries(query));
  if (!order.success) return json({ error: firstIssue(order.error).message }, 400);
  try {
    account.fail(order.data.fault, order.data);
  } catch (error) {
    return json({ error: (error as Error).message }, 400);
  }
  return json({ next: order.data.fault });
}

/** The routes under /control, with which a person does by hand what a test does through an `Account`. */
export function control(accounts: Map<string, Account>, { method }: IncomingMessage, url: URL): Reply {
  const [, name = "", action = ""] = url.pathname.split("/");
  const account = accounts.get(name);
  if (!account) return json({ error: `Use /control/NAME, with one of: ${[...accounts.keys()].join(", ")}` }, 404);
  switch (`${method} ${action}`) {
    case "GET ":
      return json({ bills: account.bills, stats: account.stats });
    case "POST fail":
      return fail(account, url.searchParams);
    case "POST heal":
      account.heal();
      return json({ healed: name });
    default:
      return json({ error: `Use GET /control/${name}, or POST to its /fail?fault=NAME or /heal` }, 404);
  }
}
