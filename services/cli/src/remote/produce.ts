/** What `say`, `draw` and `dialogue` share: find or buy the job, wait for it, and save its files. */
import { existsSync } from "node:fs";
import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/config";
import { isUnsettled, type JobRequestInput, type Output, type Quote, type Receipt } from "@onetake/contracts";
import { confirmSpend } from "./confirm.ts";
import { contentId } from "./content-id.ts";
import { exitCodeFor } from "./exit.ts";
import { follow } from "./follow.ts";
import { formatMoney } from "./money.ts";
import { quoteRemake } from "./outdated.ts";
import { prepareOutput } from "./output-file.ts";
import { OutputRecord } from "./output-record.ts";
import { type Content, hasExpired, type JobOptions, type Plan, planJob, savedAndExpired } from "./plan-job.ts";
import { printJson, printLines, tell, trouble } from "./report.ts";

export interface ProduceOptions extends JobOptions {
  out: string;
  yes?: boolean;
  json?: boolean;
  refresh?: boolean;
}

export interface Work {
  content: Content;
  /** Where each of the job's outputs goes, in their order. */
  paths: string[];
  save?: (output: Output, path: string) => Promise<void>;
  /** Lines that say what a quote would buy. */
  itemize?: (quote: Quote) => string[];
}

export async function produce(client: Onetake, work: Work, options: ProduceOptions): Promise<void> {
  const { content, paths, save = (output, path) => client.save(output, path) } = work;
  for (const path of paths) prepareOutput(path);
  const record = new OutputRecord(options.out, content.kind);
  const expired = await savedAndExpired(client, content, record.writerOf(options.out), options);
  if (expired) {
    tell(
      `This was made by ${expired.id}, and is kept as it is. The service's copy has expired, so an edit buys all of it anew.`,
    );
    const lost = paths.filter((path) => !existsSync(path));
    if (lost.length > 0)
      tell(`${lost.join(", ")} cannot be fetched again. To buy everything anew, move ${options.out} away.`);
    return conclude({ ...expired, warnings: [] }, paths.filter(existsSync), options);
  }
  const plan = await refreshed(client, content, await planJob(client, content, record.requests, options), options);

  let job: Receipt;
  if (plan.existing) {
    job = await resume(client, work, plan.existing, options);
    record.add(plan.request);
  } else {
    const base = plan.bases?.[0] && (await settled(client, plan.bases[0]));
    // The edit might buy the doubtful call a second time, and that is for a person to decide.
    if (base?.status === "Uncertain") return conclude(base, [], options);
    if (!base && (await hasExpired(client, record.requests)))
      tell("The last take has expired at the service, so none of it is reused.");
    const request = await agree(client, work, plan, options);
    record.add(plan.request);
    job = await client.submit(request);
  }

  job = await follow(client, job);
  const files: string[] = [];
  for (const [at, output] of job.outputs.entries()) {
    const path = paths[at];
    if (path === undefined) break;
    await save(output, path);
    files.push(path);
  }
  if (job.status === "Succeeded") {
    record.add({ ...plan.request, retaking: undefined }, files);
    const { charged, currency } = job.cost;
    if (!plan.existing && charged > 0) tell(`${job.id} was charged ${formatMoney(charged, currency)}.`);
  }
  conclude(job, files, options);
}

/** A job that exists may have been made with a voice that has changed since. It is kept unless the person says otherwise. */
async function refreshed(client: Onetake, content: Content, plan: Plan, options: ProduceOptions): Promise<Plan> {
  const { existing, request } = plan;
  const remake = existing && (await quoteRemake(client, content, existing));
  if (!existing || !remake) return plan;
  if (options.refresh && options.requestId === undefined) {
    const requestId = contentId(content.kind, { refreshes: existing.id });
    return { request: { content: request.content, requestId }, bases: [existing] };
  }
  const { calls, cost, changedVoices } = remake;
  const subject = changedVoices
    ? `The voice ${changedVoices.join(", ")}`
    : content.kind === "image"
      ? "The model"
      : "A voice, or how the text is read,";
  const how = options.requestId === undefined ? "add --refresh" : "give it a new --request-id";
  tell(
    `${subject} has changed since this was made. To buy its ${calls} changed ${calls === 1 ? "call" : "calls"} again for ${formatMoney(cost.estimated, cost.currency)}, ${how}.`,
  );
  return plan;
}

async function resume(client: Onetake, { content }: Work, job: Receipt, options: JobOptions): Promise<Receipt> {
  if (!job.input || job.expiredAt)
    throw new SetupError(
      `${job.id} had this --request-id and ${job.expiredAt ? "has expired" : "was deleted"}. Choose another.`,
    );
  if (options.requestId !== undefined) {
    // A chosen ID may belong to other content. The service knows, and refuses the quote if so.
    const { basedOn, retake } = job.kind === content.kind ? job.input : {};
    const request = { ...content, requestId: job.requestId, basedOn, retake: options.retake ?? retake };
    await client.quote(request as JobRequestInput);
  }
  tell(`This is ${job.id} already, so nothing new is bought.`);
  return job;
}

/** Only finished calls can be reused, so an edit waits for the job before it. */
function settled(client: Onetake, base: Receipt): Promise<Receipt> {
  if (isUnsettled(base)) tell("Waiting for the last take, so that none of it is bought twice.");
  return follow(client, base);
}

async function agree(client: Onetake, work: Work, plan: Plan, options: ProduceOptions): Promise<JobRequestInput> {
  const { retake } = options;
  const request = {
    ...work.content,
    ...(retake && { retake }),
    requestId: plan.request.requestId,
    basedOn: plan.bases?.length ? plan.bases.map(({ id }) => id) : undefined,
  };
  const quote = await client.quote(request);
  const { calls, reusedCalls } = quote;
  tell(
    ...(work.itemize?.(quote) ??
      (reusedCalls > 0 ? [`Keeping ${reusedCalls} of ${reusedCalls + calls} from earlier takes.`] : [])),
  );
  if (quote.changedVoices && !options.refresh)
    tell(
      `The voice ${quote.changedVoices.join(", ")} has changed since the last take, so its unchanged lines are bought again too.`,
    );
  if (quote.expiredBases)
    tell("The pieces of an earlier take have expired, so its unchanged lines are bought again too.");
  await confirmSpend(quote.cost, `${calls} ${calls === 1 ? "call" : "calls"} to buy`, options);
  return request;
}

function conclude(job: Receipt, files: string[], { json }: ProduceOptions): void {
  tell(...job.warnings.map(({ message }) => message), ...trouble(job));
  if (job.nextAction === "retry" || job.nextAction === "recover") tell("Then run this command again for the files.");
  if (json) printJson({ job, files });
  else printLines(files);
  process.exitCode = exitCodeFor([job]);
}
