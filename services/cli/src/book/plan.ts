/** Decides which chapters have their job already, and what the others are based on. */
import { hash } from "node:crypto";
import type { Onetake } from "@onetake/client";
import { isUnsettled, type JobRequestInput, LIMITS, type Receipt } from "@onetake/contracts";
import { contentId } from "../remote/content-id.ts";
import { follow } from "../remote/follow.ts";
import { quoteRemake } from "../remote/outdated.ts";
import { type Content, hasLostFiles } from "../remote/plan-job.ts";
import type { BookRecord, Take } from "./book-record.ts";

/** One file of the book. */
export interface Track {
  /** The file's name, without its extension. */
  stem: string;
  title?: string;
  content: Extract<Content, { kind: "dialogue" }>;
}

export interface PlannedTrack extends Track {
  take: Take;
  /** Its job, if it has one. Otherwise there is a request. */
  job?: Receipt;
  request?: JobRequestInput;
}

export const namesOf = ({ stem, content: { format, subtitles } }: Track): string[] =>
  [format, subtitles].flatMap((extension) => (extension ? `${stem}.${extension}` : []));

function takeOf({ title, content }: Track): Take {
  const { script, voiceMapping, speed, emotion, instructions } = content;
  const reading = JSON.stringify([voiceMapping, speed, emotion, instructions]);
  const paragraphs = script.split("\n").map((text) => hash("sha256", reading + text, "base64url").slice(0, 10));
  const id = contentId("chapter", content);
  return { content: id, requestId: id, title, paragraphs };
}

export class BookPlanner {
  /** Whether a chapter that is to be made could have reused a take, had that not expired. */
  hasMetExpiredTake = false;
  private readonly jobs = new Map<string, Promise<Receipt | undefined>>();

  constructor(
    private readonly client: Onetake,
    private readonly record: BookRecord,
    private readonly options: { refresh?: boolean },
  ) {}

  async plan(track: Track): Promise<PlannedTrack> {
    const take = takeOf(track);
    take.requestId =
      this.record.kept.takes.find(({ content }) => content === take.content)?.requestId ?? take.requestId;
    const passed: string[] = [];
    for (let job; (job = await this.jobOf(take)); take.requestId = contentId("chapter", { after: job.id })) {
      if (job.expiredAt && this.record.hasSaved(take, namesOf(track))) return { ...track, take, job };
      if (!(await this.needsSuccessor(track, job))) return { ...track, take, job };
      if (!hasLostFiles(job)) passed.unshift(job.id);
    }

    const bases = await this.record.basesFor(take, async (earlier) => {
      const job = await this.settledJobOf(earlier);
      if (job?.expiredAt) this.hasMetExpiredTake = true;
      return job && !hasLostFiles(job) ? job.status === "Succeeded" : undefined;
    });
    const ids = await Promise.all(bases.map(async (base) => (await this.jobOf(base))?.id ?? []));
    const basedOn = [...new Set([...passed, ...ids.flat()])].slice(0, LIMITS.bases);
    return {
      ...track,
      take,
      request: { ...track.content, requestId: take.requestId, basedOn: basedOn.length > 0 ? basedOn : undefined },
    };
  }

  /** A failed chapter is taken up by a new job, which keeps what was bought and has a price of its own to agree to. */
  private async needsSuccessor({ content }: Track, job: Receipt): Promise<boolean> {
    if (hasLostFiles(job) || job.status === "Failed") return true;
    return Boolean(this.options.refresh && (await quoteRemake(this.client, content, job)));
  }

  private jobOf({ requestId }: Take): Promise<Receipt | undefined> {
    if (!this.jobs.has(requestId))
      this.jobs.set(
        requestId,
        this.client.list({ requestId }).then(({ jobs }) => jobs[0]),
      );
    return this.jobs.get(requestId) as Promise<Receipt | undefined>;
  }

  /** Only finished calls can be reused, so an edit waits for the job before it. */
  private async settledJobOf(take: Take): Promise<Receipt | undefined> {
    const job = await this.jobOf(take);
    if (!job || !isUnsettled(job)) return job;
    console.error("Waiting for an earlier take, so that none of it is bought twice.");
    this.jobs.set(take.requestId, follow(this.client, job));
    return this.jobOf(take);
  }
}
