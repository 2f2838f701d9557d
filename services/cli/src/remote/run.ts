/** One run of a command that makes files. The service says what each would buy, and this only asks it. */
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import type { Onetake } from "@onetake/client";
import {
  fromMicros,
  type ImageFormat,
  type JobRequestInput,
  LIMITS,
  type ProblemDocument,
  type Quote,
  type Receipt,
  type SubmittedKind,
  toMicros,
} from "@onetake/contracts";
import pMap from "p-map";
import { follow } from "./follow.ts";
import { hashOfFile } from "./output-file.ts";
import { tell } from "./report.ts";
import type { SideFile } from "./side-files.ts";

export const REQUESTS_AT_ONCE = 16;

/** What is to be made, apart from which job makes it. */
export type Content = { [K in SubmittedKind]: Omit<Extract<JobRequestInput, { kind: K }>, "requestId"> }[SubmittedKind];

/** What one job is to make. */
export interface Work {
  /** The content's ID, with which the job's requestId begins. */
  id: string;
  content: Content;
  pictureFormat?: ImageFormat;
  /** Where an earlier run may have saved it. */
  savedPath?: string;
  /** Its own turns among those that the run retakes. */
  retake?: number[];
  /** A job that has made this, and no longer has its files, is of no use. */
  needsFiles?: boolean;
}

/** A work has its job already, or is to be bought as it is quoted, or is kept back by a job in doubt or a refusal. */
export interface Standing {
  request: JobRequestInput;
  quote?: Quote;
  job?: Receipt;
  /** The file at its `savedPath` is the job's, and the service has no copy to give. */
  isKept?: boolean;
  doubt?: Receipt;
  problem?: ProblemDocument;
}

/** The options of every command that makes files. */
export interface RunOptions {
  out: string;
  project?: string;
  requestId?: string;
  fresh?: boolean;
  refresh?: boolean;
  /** Where each work has its own turns, these are only what was asked. */
  retake?: number[] | string[] | "suspect";
  encoding?: string;
  yes?: boolean;
  json?: boolean;
}

/** The project of a file or a folder, unless another is named. */
export const projectNamedAfter = (path: string): string =>
  [
    ...basename(path, extname(path))
      .normalize("NFC")
      .replace(/\p{Cc}/gu, " "),
  ]
    .slice(0, LIMITS.projectChars)
    .join("")
    .trim() || "untitled";

export const isToBuy = ({ job, doubt, problem }: Standing): boolean => !job && !doubt && !problem;

export function totalOf(standings: Standing[]): Quote["cost"] & Pick<Quote, "calls" | "reusedCalls"> {
  const sum = (count: (quote: Quote) => number): number =>
    standings.reduce((total, { quote }) => total + (quote ? count(quote) : 0), 0);
  return {
    currency: standings[0]?.quote?.cost.currency ?? "",
    estimated: fromMicros(sum(({ cost }) => toMicros(cost.estimated))),
    saved: fromMicros(sum(({ cost }) => toMicros(cost.saved))),
    calls: sum(({ calls }) => calls),
    reusedCalls: sum(({ reusedCalls }) => reusedCalls),
  };
}

export class Run {
  private readonly id: string;
  /** New readings are what the run asks for each time. So until it is whole, a file holds its ID, and a rerun is the same run. */
  private readonly asksAnew: boolean;

  constructor(
    private readonly client: Onetake,
    private readonly options: RunOptions & { project: string },
    private readonly files: { side: SideFile; unfinished: string },
  ) {
    this.asksAnew = options.fresh === true || options.retake !== undefined;
    const isResumed = this.asksAnew && existsSync(files.unfinished);
    const [id, asked] = isResumed ? readFileSync(files.unfinished, "utf8").split(" ") : [];
    this.id = id && asked === this.asked ? id : randomBytes(6).toString("hex");
  }

  private get asked(): string {
    return `${this.options.fresh ?? false}${this.options.retake?.toString() ?? ""}`;
  }

  /** `changes` are fields of each request. Buys nothing. */
  async quote(works: Work[], changes: Partial<JobRequestInput> = {}): Promise<Standing[]> {
    const standings = await this.quoteOnce(works, changes);
    const pending = new Set(standings.filter(isToBuy).flatMap(({ quote }) => quote?.pendingJobIds ?? []));
    if (pending.size === 0) return standings;
    tell("Waiting for an earlier job that is buying some of this, so that the price is exact.");
    for (const id of pending) await follow(this.client, await this.client.get(id));
    return this.quoteOnce(works, changes);
  }

  /** Gives each of these its job, or its refusal. */
  async start(standings: Standing[]): Promise<void> {
    if (this.asksAnew) writeFileSync(this.files.unfinished, `${this.id} ${this.asked}`);
    const requests = standings.map(({ request }) => ({ ...request, savedSha256: undefined }));
    const [only] = requests;
    // A job that is sent by itself does not wait behind its tenant's batches.
    const answers =
      only && requests.length === 1 ? [await this.submitAlone(only)] : await this.client.submitAll(requests);
    for (const [at, answer] of answers.entries())
      Object.assign(standings[at] as Standing, "problem" in answer ? answer : { job: answer });
  }

  /** Call it once no job of the run is waited for any more, with the paths that its jobs' files were saved at. */
  end(saved: string[], isWhole: boolean): void {
    if (isWhole) rmSync(this.files.unfinished, { force: true });
    this.files.side.forget(saved);
  }

  private submitAlone(request: JobRequestInput): Promise<Receipt | { problem: ProblemDocument }> {
    return this.client.submit(request).catch((error: { problem?: ProblemDocument }) => {
      if (error.problem && error.problem.status < 500) return { problem: error.problem };
      throw error as Error;
    });
  }

  private async quoteOnce(works: Work[], changes: Partial<JobRequestInput>): Promise<Standing[]> {
    const { client, options } = this;
    const asked = await pMap(works, (work) => this.requestFor(work, changes), { concurrency: REQUESTS_AT_ONCE });
    const answers = await client.quoteAll(asked.map(({ request }) => request));
    const standingOf = async ({ request, noted }: (typeof asked)[number], at: number): Promise<Standing> => {
      const quote = answers[at] as (typeof answers)[number];
      const needsPaying = "problem" in quote || (quote.calls > 0 && !quote.sameJob);
      if (noted && needsPaying && !(options.refresh && noted.outputs.length > 0))
        return { request, job: noted, isKept: true };
      if ("problem" in quote) return { request, ...quote };
      const { existingJobId, sameJob, isOutdated, inDoubt: [doubt] = [] } = quote;
      if (existingJobId) return this.takeUp(request, await client.get(existingJobId), !changes.requestId);
      const isOfNoUse = works[at]?.needsFiles && sameJob?.status === "Succeeded" && sameJob.outputs.length === 0;
      if (sameJob && !isOfNoUse && !changes.requestId && !(isOutdated && options.refresh))
        return { request, quote, job: sameJob, isKept: sameJob.status === "Succeeded" && sameJob.outputs.length === 0 };
      return { request, quote, doubt: doubt && (await client.get(doubt.jobId)) };
    };
    return pMap(asked, standingOf, { concurrency: REQUESTS_AT_ONCE });
  }

  /** A take that has failed goes on in a new job, which keeps the new readings that it has and buys the rest. */
  private async takeUp(asked: JobRequestInput, job: Receipt, mayRename: boolean): Promise<Standing> {
    if (job.status !== "Failed" || !mayRename) return { request: asked, job };
    const requestId = `${asked.requestId.replace(/-job_\w+$/, "")}-${job.id}`;
    const rest = job.input && !job.expiredAt && { basedOn: job.id, reuse: false, retake: undefined };
    const request = { ...asked, ...rest, requestId };
    const [quote] = await this.client.quoteAll([request]);
    if (!quote || "problem" in quote) return { request, ...quote };
    return quote.existingJobId
      ? this.takeUp(request, await this.client.get(quote.existingJobId), true)
      : { request, quote };
  }

  /** `noted` is the job that, by a side file's word, made the saved file from this same content. */
  private async requestFor(
    { id, content, pictureFormat, savedPath, retake: own }: Work,
    changes: Partial<JobRequestInput>,
  ): Promise<{ request: JobRequestInput; noted?: Receipt }> {
    const { project, fresh } = this.options;
    const retake = own ? (own.length > 0 ? own : undefined) : this.options.retake;
    const isFresh = fresh ?? changes.reuse === false;
    const earlier = isFresh ? undefined : await this.files.side.find(this.client, savedPath, id);
    const base = earlier && (await follow(this.client, earlier.job));
    const request = {
      ...content,
      ...(content.kind === "image" && pictureFormat && { output: { ...content.output, format: pictureFormat } }),
      requestId: [id, pictureFormat, this.id].filter(Boolean).join("-"),
      project,
      retake: "text" in content || "script" in content ? retake : undefined,
      reuse: fresh ? false : undefined,
      basedOn: base?.input && base.status !== "Uncertain" ? base.id : undefined,
      savedSha256: savedPath && (await hashOfFile(savedPath)),
      ...changes,
    } as JobRequestInput;
    const isRetaken = retake === "suspect" ? base?.suspect.length : retake;
    return { request, noted: earlier?.isSaved && base?.status === "Succeeded" && !isRetaken ? base : undefined };
  }
}
