import { describeSuspect, type Evidence, type JobEvent, type Receipt } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { canAsk, confirm, confirmSpend } from "../remote/confirm.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { follow } from "../remote/follow.ts";
import { count, formatMoney, table } from "../remote/format.ts";
import { jobTable, type ListOptions, readPage } from "../remote/job-list.ts";
import { printJson, printLines, printResult, tell, trouble } from "../remote/report.ts";

interface Options {
  json?: boolean;
  admin?: boolean;
  yes?: boolean;
}

export async function list({ json, limit = 20, ...filter }: ListOptions & Options): Promise<void> {
  const client = connect(filter);
  const page = await readPage(client, { ...filter, limit });
  // A page whose filter matches little may be short, or empty, with more to come.
  while (page.nextCursor && page.jobs.length < limit) {
    const next = await readPage(client, { ...filter, cursor: page.nextCursor, limit: limit - page.jobs.length });
    page.jobs.push(...next.jobs);
    page.nextCursor = next.nextCursor;
  }
  if (json) return printJson(page);
  printLines(jobTable(page.jobs));
  if (page.nextCursor) tell(`There are more: add --cursor ${page.nextCursor}`);
}

export async function show(id: string, options: Options): Promise<void> {
  const client = connect(options);
  const [job, events] = await Promise.all([client.get(id), client.events(id)]);
  report(job, options, events, options.admin ? await client.evidence(id) : undefined);
}

export async function cancel(id: string, options: Options): Promise<void> {
  const client = connect(options);
  const canceled = await client.cancel(id);
  const job = canceled.status === "Pending" ? await follow(client, canceled) : canceled;
  if (job.status === "Uncertain")
    return reportDone(job, "It is canceled, and will not be bought again. It stays uncertain.", options);
  report(job, options);
  if (job.error?.code === "canceled") process.exitCode = EXIT.ok;
}

export async function retry(id: string, options: Options): Promise<void> {
  const client = connect(options);
  const job = await client.get(id);
  if (job.status === "Failed")
    await confirmSpend(job.cost, "Retrying buys only the unfinished calls. The whole job's estimate", options);
  report(await follow(client, await client.retry(id, job)), options);
}

type RecoverOptions = Options & { resend?: boolean; abandon?: boolean; writeOff?: boolean; adopt?: string };

export async function recover(id: string, options: RecoverOptions): Promise<void> {
  const { resend, abandon, writeOff, adopt } = options;
  if (writeOff && !resend && !abandon) throw new SetupError("--write-off goes with --resend or --abandon.");
  const client = connect({ admin: options.admin ?? writeOff ?? adopt !== undefined });
  if (adopt !== undefined) {
    const { calls } = await client.evidence(id);
    const offered = calls.find(({ candidates }) => candidates.some((each) => each.id === adopt)) ?? calls[0];
    return report(await follow(client, await client.adopt(id, { call: offered?.call, candidate: adopt })), options);
  }
  if (!resend && !abandon) {
    const checked = await follow(client, await client.recover(id));
    const finding =
      checked.status === "Uncertain" && (await client.events(id)).findLast(({ type }) => type === "checked");
    if (finding) tell(finding.message ?? "");
    return report(checked, options);
  }

  const job = await client.get(id);
  if (job.settlesBy) tell(`The result may still come, until ${job.settlesBy}.`);
  if (abandon) {
    if (job.settlesBy && !options.yes && canAsk())
      await confirm("Give it up all the same?", "Nothing was abandoned", "abandon it");
    report(await client.recover(id, { action: "abandon", writeOff }), options);
    process.exitCode = EXIT.ok;
  } else {
    const summary = "Resending may pay twice for the calls in doubt. The whole job's estimate";
    if (job.status === "Uncertain") await confirmSpend(job.cost, summary, options);
    const resent = await client.recover(id, {
      action: "resend",
      confirmExecution: job.requestId,
      revision: job.revision,
      writeOff,
    });
    report(await follow(client, resent), options);
  }
}

export async function writeOff(id: string, options: Options): Promise<void> {
  const job = await connect({ admin: true }).writeOff(id);
  reportDone(job, "The tenant is not charged for its lost or doubtful attempts.", options);
}

/** For an action that has worked, whatever the job's status. */
function reportDone(job: Receipt, outcome: string, { json }: Options): void {
  printResult({ json }, { job }, describe(job));
  tell(outcome);
}

function report(job: Receipt, { json }: Options, events?: JobEvent[], evidence?: Evidence): void {
  process.exitCode = exitCodeFor([job]);
  printResult({ json }, { job, events, evidence }, [
    ...describe(job),
    ...(events ? ["", ...history(events)] : []),
    ...leads(job, evidence),
  ]);
  tell(...trouble(job));
}

const leads = ({ id }: Receipt, evidence?: Evidence): string[] =>
  (evidence?.calls ?? []).flatMap(({ call, replyUrl, candidates }) => [
    ...(replyUrl ? ["", `The reply to call ${call} is kept. Download it, with the admin key, from ${replyUrl}`] : []),
    ...candidates.flatMap((candidate) => [
      "",
      `The provider made a result at ${candidate.madeAt} that may be call ${call}'s. ${candidate.reason} To take it:`,
      `  onetake jobs recover ${id} --adopt ${encodeURIComponent(candidate.id)}`,
    ]),
  ]);

function describe(job: Receipt): string[] {
  const { id, requestId, project, kind, status, stage, progress, cost, outputs, warnings, suspect } = job;
  const money = (amount: number): string => formatMoney(amount, cost.currency);
  return table([
    ["Job", `${id} (${kind})`],
    ["Request", requestId],
    ...(project ? [["Project", project]] : []),
    ["Status", `${status}${stage ? ` (${stage})` : ""}, ${progress.done} of ${progress.total} done`],
    ["Cost", `${money(cost.charged)} charged, ${money(cost.estimated)} estimated, ${money(cost.saved)} saved`],
    ...outputs.map(({ url }) => ["Output", url]),
    ...warnings.map(({ message }) => ["Warning", message]),
    ...suspect.map((each) => ["Suspect", describeSuspect(each)]),
  ]);
}

const history = (events: JobEvent[]): string[] =>
  table(
    events.map(({ at, type, call, code, message, traceId, clientRequestId }) => [
      at,
      type,
      [
        call && `call ${call}`,
        code,
        message,
        traceId && `trace ${traceId}`,
        clientRequestId && `sent as ${clientRequestId}`,
      ]
        .filter(Boolean)
        .join(", "),
    ]),
  );

export async function redeliver({ admin, json }: Options): Promise<void> {
  const sent = await connect({ admin }).redeliverFailed();
  printResult({ json }, sent, [`Sending the events of ${count(sent.jobs, "job")} again.`]);
}
