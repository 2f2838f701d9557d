import { randomUUID } from "node:crypto";
import { Problem, type ProcessAnswer, ProcessList } from "@onetake/contracts";
import type { ApiContext } from "../../context/index.ts";
import { admin, route } from "../../http/route.ts";

const REPORT_MS = 2_000;

/** Taking up a first paid provider starts a sender. */
const RELOAD_MS = 15_000;

export async function listProcesses({ rollCall }: ApiContext): Promise<ProcessList> {
  const { answers, unanswered } = await rollCall.ask({ action: "report" }, REPORT_MS);
  return {
    processes: answers.sort((a, b) => `${a.role} ${a.host} ${a.pid}`.localeCompare(`${b.role} ${b.host} ${b.pid}`)),
    unanswered,
  };
}

/** Each fault once, with who has it unless all do. */
function faultsOf(answers: ProcessAnswer[]): string[] {
  const faults = new Set(answers.flatMap(({ fault }) => fault ?? []));
  return [...faults].map((fault) => {
    const whose = answers
      .filter((answer) => answer.fault === fault)
      .map(({ role, host, pid }) => `${role} ${pid} on ${host}`);
    return whose.length === answers.length ? fault : `${whose.join(", ")}: ${fault}`;
  });
}

async function reloadCatalogue(context: ApiContext): Promise<ProcessList> {
  const reload = randomUUID();
  const checked = await context.rollCall.ask({ action: "check", reload }, RELOAD_MS);
  const faults = faultsOf(checked.answers);
  if (faults.length > 0) throw new Problem("invalid_catalogue", `Nothing was changed. ${faults.join(" ")}`);
  if (checked.unanswered > 0)
    throw new Problem(
      "unavailable",
      `Nothing was changed, since ${checked.unanswered} of the processes did not answer. Try again.`,
    );
  await context.rollCall.noteReload(reload);
  const late = faultsOf((await context.rollCall.ask({ action: "apply", reload }, RELOAD_MS)).answers);
  if (late.length > 0)
    throw new Problem(
      "unavailable",
      `The catalogue was read, but not all of it is in use. Reload again. ${late.join(" ")}`,
    );
  return listProcesses(context);
}

export const catalogueRoutes = [
  route({
    ...admin,
    id: "reload_catalogue",
    method: "post",
    path: "/v1/admin/catalogue/reload",
    summary: "Make every process read the catalogue again. If one cannot use it, none changes",
    responses: { 200: ["The processes, with the catalogues that they now have", ProcessList] },
    handle: ({ context }) => reloadCatalogue(context),
  }),
  route({
    ...admin,
    id: "list_processes",
    method: "get",
    path: "/v1/admin/processes",
    summary: "List the running processes, with a digest of each one's catalogue",
    responses: { 200: ["The processes", ProcessList] },
    handle: ({ context }) => listProcesses(context),
  }),
];
