/** One run of a command that makes files. The service says what each would buy, and this only asks it. */
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import type { Onetake, Refusal } from "@onetake/client";
import { type ImageFormat, type JobRequestInput, LIMITS, type Receipt, type SubmittedKind } from "@onetake/contracts";
import pMap from "p-map";
import { asRefusal } from "./connect.ts";
import { follow, REQUESTS_AT_ONCE } from "./follow.ts";
import { hashOfFile } from "./output-file.ts";
import { agree, isToBuy, type Standing } from "./price.ts";
import { tell } from "./report.ts";
import { SideFile } from "./side-files.ts";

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

export class Run {
  readonly side: SideFile;
  private readonly id: string;
  private readonly savedPaths: string[] = [];
  /** New readings are what the run asks for each time. So until it is whole, a file holds its ID, and a rerun is the same run. */
  private readonly asksAnew: boolean;

  constructor(
    readonly client: Onetake,
    readonly options: RunOptions & { project: string },
    private readonly paths: { side: string; unfinished: string },
  ) {
    this.side = new SideFile(paths.side);
    this.asksAnew = options.fresh === true || options.retake !== undefined;
    const isResumed = this.asksAnew && existsSync(paths.unfinished);
    const [id, asked] = isResumed ? readFileSync(paths.unfinished, "utf8").split(" ") : [];
    this.id = id && asked === this.asked ? id : randomBytes(6).toString("hex");
  }

  private get asked(): string {
    return `${this.options.fresh ?? false}${this.options.retake?.toString() ?? ""}`;
  }

  /** `changes` are fields of each request. Buys nothing. */
  async quote<W extends Work>(works: W[], changes: Partial<JobRequestInput> = {}): Promise<(W & Standing)[]> {
    const quoted = await this.quoteOnce(works, changes);
    const pending = new Set(quoted.filter(isToBuy).flatMap(({ quote }) => quote?.pendingJobIds ?? []));
    if (pending.size === 0) return quoted;
    tell("Waiting for an earlier job that is buying some of this, so that the price is exact.");
    for (const id of pending) await follow(this.client, await this.client.get(id));
    return this.quoteOnce(works, changes);
  }

  /** Once the price is agreed to, gives each that is to be bought its job, or its refusal. */
  async buy(standings: Standing[], summary?: string): Promise<void> {
    await agree(standings, this.options, summary);
    const wanted = standings.filter(isToBuy);
    const [first, ...others] = wanted.map(({ request }) => ({ ...request, savedSha256: undefined }));
    if (!first) return;
    if (this.asksAnew) writeFileSync(this.paths.unfinished, `${this.id} ${this.asked}`);
    // A job that is sent by itself does not wait behind its tenant's batches.
    const answers =
      others.length === 0 ? [await this.submitAlone(first)] : await this.client.submitAll([first, ...others]);
    for (const [at, answer] of answers.entries())
      Object.assign(wanted[at] as Standing, "problem" in answer ? answer : { job: answer });
  }

  /** Gives those of the paths that then hold the job's files. With `isKept`, the files that are there are the only ones. */
  async save({ job, isKept }: Pick<Standing, "job" | "isKept">, paths: string[]): Promise<string[]> {
    if (isKept) return paths.filter(existsSync);
    const outputs = job?.outputs ?? [];
    for (const [at, path] of paths.entries())
      if (outputs[at] && (await hashOfFile(path)) !== outputs[at].sha256) await this.client.save(outputs[at], path);
    const saved = paths.slice(0, outputs.length);
    this.savedPaths.push(...saved);
    return saved;
  }

  /** Call it once no job of the run is waited for any more. */
  end({ isWhole }: { isWhole: boolean }): void {
    if (isWhole) rmSync(this.paths.unfinished, { force: true });
    this.side.forget(this.savedPaths);
  }

  private submitAlone(request: JobRequestInput): Promise<Receipt | Refusal> {
    return this.client.submit(request).catch((error: unknown) => {
      const { problem } = asRefusal(error);
      if (problem && problem.status < 500) return { problem };
      throw error;
    });
  }

  private async quoteOnce<W extends Work>(works: W[], changes: Partial<JobRequestInput>): Promise<(W & Standing)[]> {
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
      if (existingJobId) return this.carryOn(request, await client.get(existingJobId), !changes.requestId);
      const hasLostFiles = sameJob?.status === "Succeeded" && sameJob.outputs.length === 0;
      const isOfNoUse = hasLostFiles && works[at]?.needsFiles;
      if (sameJob && !isOfNoUse && !changes.requestId && !(isOutdated && options.refresh))
        return { request, quote, job: sameJob, isKept: hasLostFiles };
      return { request, quote, doubt: doubt && (await client.get(doubt.jobId)) };
    };
    const standings = await pMap(asked, standingOf, { concurrency: REQUESTS_AT_ONCE });
    return works.map((work, at) => ({ ...work, ...(standings[at] as Standing) }));
  }

  /** A run whose job has failed goes on in a new job, which keeps the new readings that it has and buys the rest. */
  private async carryOn(asked: JobRequestInput, job: Receipt, mayRename: boolean): Promise<Standing> {
    if (job.status !== "Failed" || !mayRename) return { request: asked, job };
    const requestId = `${asked.requestId.replace(/-job_\w+$/, "")}-${job.id}`;
    const rest = job.input && !job.expiredAt && { basedOn: job.id, reuse: false, retake: undefined };
    const request = { ...asked, ...rest, requestId };
    const [quote] = await this.client.quoteAll([request]);
    if (!quote || "problem" in quote) return { request, ...quote };
    return quote.existingJobId
      ? this.carryOn(request, await this.client.get(quote.existingJobId), true)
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
    const earlier = isFresh ? undefined : await this.side.find(this.client, savedPath, id);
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
