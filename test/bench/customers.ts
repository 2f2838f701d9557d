/** Whether a tenant's admission and its bill stay quick as its customers add up. */
import { ADMIN_KEY, Http } from "../support/http.ts";
import { installOnetake } from "../support/programs.ts";
import { alternate, type Measure, repeat, show, timeOf } from "./figures.ts";
import { onStage, type Stage } from "./stage.ts";

const JOBS = 100_000;
const JOBS_PER_RUN = 2_000;
const SETTING = { workers: 0, install: installOnetake("tts", { limits: { openJobs: 2 * JOBS } }) };

/** Both tenants get as many jobs, so they differ only in their customers. Gives the next trial. */
async function fill({ caller, queue }: Stage, customers: number) {
  const admin = new Http(caller.url, ADMIN_KEY);
  const { tenant } = (await admin.get("/v1/admin/keys")).body.keys[0];
  await admin.request("PUT", `/v1/admin/tenants/${tenant}`, { customerBudget: { period: "month", maxCost: 1_000 } });
  let at = 0;
  const next = () => ({ ...caller.nextJob().body, customer: `customer-${(at += 7_919) % customers}` });
  const batch = () => Array.from({ length: 1_000 }, () => ({ ...next(), kind: "speech" }));
  await repeat(
    JOBS / 1_000,
    async () => (await caller.request("/v1/jobs/batch", { jobs: batch() })) && queue.drain(),
    2,
  );
  return async () =>
    (1_000 * JOBS_PER_RUN) /
    (await timeOf(() => repeat(JOBS_PER_RUN, () => caller.request("/v1/jobs/speech", next()), 64)));
}

export const customers: Measure = (runs) =>
  onStage(SETTING, (few) =>
    onStage(SETTING, async (many) => {
      const [ofFew, ofMany] = await alternate(3 * runs, [await fill(few, 10), await fill(many, JOBS)]);
      let rows = 0;
      const billMs = await timeOf(
        async () => (rows = (await many.caller.request("/v1/usage?by=customer,provider,voice")).rows.length),
      );
      return [
        {
          label: "Jobs accepted a second with 100,000 customers who have budgets, against ten",
          onetake: `${show(ofMany)} (${show(ofMany / ofFew, 2)}x)`,
          target: "at least 0.9x",
          isMet: ofMany / ofFew >= 0.9,
        },
        {
          label: `A month's bill of ${show(rows)} rows`,
          onetake: `${show(billMs / 1_000, 1)} s`,
          target: "under 5 s",
          isMet: billMs < 5_000,
        },
      ];
    }),
  );
