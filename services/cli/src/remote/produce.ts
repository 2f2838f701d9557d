/** What the commands that make one job share: find or buy the job, wait for it, and save its files. */
import { existsSync } from "node:fs";
import { type Onetake, OnetakeError } from "@onetake/client";
import type { JobRequestInput, Quote, Receipt } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { contentId } from "./content-id.ts";
import { exitCodeFor } from "./exit.ts";
import { follow } from "./follow.ts";
import { formatMoney } from "./format.ts";
import { beside, prepareOutput } from "./output-file.ts";
import { isToBuy, type Standing } from "./price.ts";
import { adviceOnSuspects, notesOn, printResult, tell, trouble } from "./report.ts";
import { projectNamedAfter, Run, type RunOptions, type Work } from "./run.ts";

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
  const { content, paths, itemize = countKept } = product;
  const { out, requestId, project = projectNamedAfter(out) } = options;
  for (const path of paths) prepareOutput(path);
  const side = beside(out, `.onetake-${content.kind}.json`);
  const run = new Run(client, { ...options, project }, { side, unfinished: `${out}.unfinished` });
  const work = { ...product, id: contentId(content.kind, content), savedPath: out };
  const standing = await (requestId === undefined ? quote(run, work) : quoteNamed(run, work, requestId));
  if (standing.doubt) return { job: standing.doubt, files: [] };

  const isNew = isToBuy(standing);
  tell(...(standing.quote && isNew ? itemize(standing.quote) : describeEarlier(standing, paths)));
  await run.buy([standing]);
  const job = await follow(client, orThrow(standing).job as Receipt);

  const files = await run.save({ ...standing, job }, paths);
  run.end({ isWhole: job.status === "Succeeded" });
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
async function quoteNamed(run: Run, work: Work, requestId: string): Promise<Standing> {
  const { client, options } = run;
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

function describeEarlier({ job, isKept }: Standing, paths: string[]): string[] {
  if (!isKept) return [`This is ${job?.id} already, so nothing new is bought.`];
  const lost = paths.filter((path) => !existsSync(path));
  return [
    `${paths[0]} was made by ${job?.id}, and is kept as it is, since making it again would have a price.`,
    ...(lost.length > 0 ? [`${lost.join(", ")} cannot be fetched again. To buy everything anew, add --fresh.`] : []),
  ];
}

const countKept = ({ calls, reusedCalls }: Quote): string[] =>
  reusedCalls > 0 ? [`Keeping ${reusedCalls} of ${reusedCalls + calls} from earlier jobs.`] : [];
