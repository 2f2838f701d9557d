import { type JobCount, Problem } from "@onetake/contracts";
import { leaveMarker } from "@onetake/storage";
import pMap from "p-map";
import type { ApiContext } from "../../context/index.ts";
import { decide, type Principal } from "../jobs/actions.ts";

const JOBS_AT_ONCE = 16;

/** Erases their jobs and then their name. It is safe to repeat, so one that was cut short is finished by the next. */
export async function eraseCustomer(
  context: ApiContext,
  by: Principal,
  tenant: string,
  customer: string,
): Promise<JobCount> {
  const { ledger, access, storage } = context;
  if (by !== "admin" && !(await access.controls.customerSettings(tenant, customer)).enabled)
    throw new Problem(
      "forbidden",
      "The admin has switched this customer off, and erasing them would undo that. Ask the admin.",
    );
  for await (const page of ledger.jobs.each({ tenant, customer })) {
    const open = page.find(({ status }) => status === "Pending" || status === "Uncertain");
    if (!open) continue;
    const remedy = open.status === "Pending" ? "Cancel it, or wait for it" : "Recover it";
    throw new Problem(
      "wrong_state",
      `This customer's ${open.id} is ${open.status}, so nothing was erased. ${remedy}.`,
      { jobId: open.id },
    );
  }
  let jobs = 0;
  for await (const page of ledger.jobs.each({ tenant, customer })) {
    await pMap(page, (job) => decide(context, { job, input: null }, { action: "delete", by }), {
      concurrency: JOBS_AT_ONCE,
    });
    jobs += page.length;
  }
  await leaveMarker(storage, "customer", `${tenant}\t${customer}`, context.now());
  await ledger.customers.forget(tenant, customer);
  await access.controls.changeCustomer(tenant, customer, { budget: null, enabled: true });
  return { jobs };
}
