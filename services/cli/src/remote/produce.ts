/** What `say`, `draw` and `dialogue` share: find or buy the job, wait for it, and save its files. */
import { existsSync } from "node:fs";
import { type Onetake, OnetakeError } from "@onetake/client";
import type { JobRequestInput, Quote, Receipt } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { confirmSpend } from "./confirm.ts";
import { contentId } from "./content-id.ts";
import { exitCodeFor } from "./exit.ts";
import { follow } from "./follow.ts";
import { formatMoney } from "./money.ts";
import { beside, prepareOutput, saveOutputs } from "./output-file.ts";
import { adviceOnSuspects, notesOn, printResult, tell, trouble } from "./report.ts";
import { isToBuy, projectNamedAfter, Run, type RunOptions, type Standing, type Work } from "./run.ts";
import { SideFile } from "./side-files.ts";

interface Product extends Pick<Work, "content" | "pictureFormat"> {
  /** Where each of the job's outputs goes, in their order. */
  paths: string[];
  /** Lines that say what a quote would buy. */
  itemize?: (quote: Quote) => string[];
}

export interface Made {
  job: Receipt;
  files: string[];
}

export async function produce(client: Onetake, product: Product, options: RunOptions): Promise<void> {
  report(await make(client, product, options), options);
}

export function report({ job, files }: Made, options: RunOptions): void {
  tell(...notesOn(job), ...adviceOnSuspects([job]), ...trouble(job));
  if (job.nextAction === "retry" || job.nextAction === "recover") tell("Then run this command again for the files.");
  printResult(options, { job, files }, files);
  process.exitCode = exitCodeFor([job]);
}

export async function make(client: Onetake, product: Product, options: RunOptions): Promise<Made> {
  const { content, paths } = product;
  const { out, requestId, project = projectNamedAfter(out) } = options;
  for (const path of paths) prepareOutput(path);
  const side = new SideFile(beside(out, `.onetake-${content.kind}.json`));
  const run = new Run(client, { ...options, project }, { side, unfinished: `${out}.unfinished` });
  const work = { ...product, id: contentId(content.kind, content), savedPath: out };
  const standing = await (requestId === undefined
    ? quote(run, work)
    : quoteNamed(client, run, work, requestId, options));
  if (standing.doubt) return { job: standing.doubt, files: [] };

  const isNew = isToBuy(standing);
  if (standing.quote && isNew) {
    await agree(standing.quote, product, options);
    await run.start([standing]);
  } else tell(...describeEarlier(standing, product, options));
  const job = await follow(client, orThrow(standing).job as Receipt);

  const files = await saveOutputs(client, { ...standing, job }, paths);
  run.end(standing.isKept ? [] : files, job.status === "Succeeded");
  const { charged, currency } = job.cost;
  if (job.status === "Succeeded" && isNew && charged > 0)
    tell(`${job.id} was charged ${formatMoney(charged, currency)}.`);
  return { job: standing.isKept ? { ...job, warnings: [] } : job, files };
}

function orThrow(standing: Standing): Standing {
  const { problem } = standing;
  if (problem) throw new OnetakeError(problem.detail, { problem });
  return standing;
}

const quote = async (run: Run, work: Work, changes?: Partial<JobRequestInput>): Promise<Standing> =>
  orThrow((await run.quote([work], changes))[0] as Standing);

/** `--request-id` names one job: the one that has the name, or else a new one. */
async function quoteNamed(
  client: Onetake,
  run: Run,
  work: Work,
  requestId: string,
  options: RunOptions,
): Promise<Standing> {
  const [job] = (await client.list({ requestId })).jobs;
  if (job?.input && !job.expiredAt) {
    // The name may belong to other content. The service knows, and refuses the quote if so.
    const { basedOn, retake, reuse, project, output } = job.kind === work.content.kind ? job.input : {};
    const asSent = { requestId, basedOn, reuse, project, retake: options.retake ?? retake };
    const request = {
      ...work.content,
      output: (work.content as { output?: object }).output ?? output,
      ...asSent,
    } as JobRequestInput;
    await client.quote(request);
    const isOtherFormat =
      work.pictureFormat && job.outputs.some(({ mediaType }) => mediaType !== `image/${work.pictureFormat}`);
    return isOtherFormat ? quote(run, work, { basedOn: job.id }) : { request, job };
  }
  const unnamed = await quote(run, work);
  if (job && job.id === unnamed.job?.id) return unnamed;
  if (job)
    throw new SetupError(
      `${job.id} had this --request-id and ${job.expiredAt ? "has expired" : "was deleted"}. Choose another.`,
    );
  // A new name for what has been made already can only mean that all of it is to be bought anew.
  return quote(run, work, { requestId, ...(unnamed.job?.status === "Succeeded" && { reuse: false }) });
}

function describeEarlier({ job, quote, isKept }: Standing, { paths }: Product, { out }: RunOptions): string[] {
  if (isKept) {
    const lost = paths.filter((path) => !existsSync(path));
    return [
      `${out} was made by ${job?.id}, and is kept as it is, since making it again would have a price.`,
      ...(lost.length > 0 ? [`${lost.join(", ")} cannot be fetched again. To buy everything anew, add --fresh.`] : []),
    ];
  }
  const lines = [`This is ${job?.id} already, so nothing new is bought.`];
  if (!quote?.isOutdated) return lines;
  const subject = quote.changedVoices
    ? `The voice ${quote.changedVoices.join(", ")}`
    : "A voice, the model or how the text is read";
  const price = formatMoney(quote.cost.estimated, quote.cost.currency);
  return [...lines, `${subject} has changed since. To make it with that for ${price}, add --refresh.`];
}

async function agree(quote: Quote, { itemize }: Product, options: RunOptions): Promise<void> {
  const { calls, reusedCalls, changedVoices, expiredBases, cost } = quote;
  tell(
    ...(itemize?.(quote) ??
      (reusedCalls > 0 ? [`Keeping ${reusedCalls} of ${reusedCalls + calls} from earlier takes.`] : [])),
  );
  if (changedVoices && !options.refresh)
    tell(
      `The voice ${changedVoices.join(", ")} has changed since the last take, so its unchanged lines are bought again too.`,
    );
  if (expiredBases && calls > 0)
    tell("The last take has expired at the service, so its unchanged lines are bought again too.");
  await confirmSpend(cost, `${calls} ${calls === 1 ? "call" : "calls"} to buy`, options);
}
