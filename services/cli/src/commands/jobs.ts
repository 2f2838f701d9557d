import type { JobFilter, Onetake } from "@onetake/client";
import type { JobEvent, Receipt } from "@onetake/contracts";
import { confirmSpend } from "../remote/confirm.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { follow } from "../remote/follow.ts";
import { formatMoney } from "../remote/money.ts";
import { excerpt, printJson, printLines, table, trouble } from "../remote/report.ts";

interface Options {
  json?: boolean;
  admin?: boolean;
  yes?: boolean;
}

const connectAs = ({ admin }: Options): Onetake => connect(admin ? "admin" : "caller");

export async function list({ json, admin, ...filter }: JobFilter & Options): Promise<void> {
  const page = await (admin ? connect("admin").listAll(filter) : connect().list(filter));
  if (json) return printJson(page);
  const rows = page.jobs.map(({ id, kind, status, createdAt, cost, input }) => {
    const words = input?.text ?? input?.script ?? input?.prompt;
    const charged = formatMoney(cost.charged, cost.currency);
    return [id, kind, status, createdAt, charged, typeof words === "string" ? excerpt(words) : "(deleted)"];
  });
  printLines(table([["ID", "KIND", "STATUS", "CREATED", "CHARGED", "INPUT"], ...rows]));
  if (page.nextCursor) printLines([`There are more: add --cursor ${page.nextCursor}`], process.stderr);
}

export async function show(id: string, options: Options): Promise<void> {
  const client = connectAs(options);
  const [job, events] = await Promise.all([client.get(id), client.events(id)]);
  report(job, options, events);
}

export async function cancel(id: string, options: Options): Promise<void> {
  const client = connectAs(options);
  const job = await follow(client, await client.cancel(id));
  report(job, options);
  if (job.error?.code === "canceled") process.exitCode = EXIT.ok;
}

export async function retry(id: string, options: Options): Promise<void> {
  const client = connectAs(options);
  const job = await client.get(id);
  if (job.status === "Failed")
    await confirmSpend(job.cost, "Retrying buys only the unfinished calls. The whole job's estimate", options);
  report(await follow(client, await client.retry(id)), options);
}

export async function recover(id: string, options: Options & { resend?: boolean; abandon?: boolean }): Promise<void> {
  const client = connectAs(options);
  if (options.abandon) {
    report(await client.recover(id, { action: "abandon" }), options);
    process.exitCode = EXIT.ok;
  } else if (options.resend) {
    const job = await client.get(id);
    const summary = "Resending may pay twice for the calls in doubt. The whole job's estimate";
    if (job.status === "Uncertain") await confirmSpend(job.cost, summary, options);
    const resent = await client.recover(id, { action: "resend", confirmExecution: job.requestId });
    report(await follow(client, resent), options);
  } else {
    report(await follow(client, await client.recover(id)), options);
  }
}

function report(job: Receipt, { json }: Options, events?: JobEvent[]): void {
  process.exitCode = exitCodeFor([job]);
  if (json) printJson({ job, events });
  else printLines([...describe(job), ...(events ? ["", ...history(events)] : [])]);
  printLines(trouble(job), process.stderr);
}

function describe({ id, requestId, kind, status, stage, progress, cost, outputs, warnings }: Receipt): string[] {
  const money = (amount: number): string => formatMoney(amount, cost.currency);
  return table([
    ["Job", `${id} (${kind})`],
    ["Request", requestId],
    ["Status", `${status}${stage ? ` (${stage})` : ""}, ${progress.done} of ${progress.total} done`],
    ["Cost", `${money(cost.charged)} charged, ${money(cost.estimated)} estimated`],
    ...outputs.map(({ url }) => ["Output", url]),
    ...warnings.map(({ message }) => ["Warning", message]),
  ]);
}

const history = (events: JobEvent[]): string[] =>
  table(
    events.map(({ at, type, call, code, message, traceId }) => [
      at,
      type,
      [call && `call ${call}`, code, message, traceId && `trace ${traceId}`].filter(Boolean).join(", "),
    ]),
  );
