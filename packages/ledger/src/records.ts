import type {
  AudioFormat,
  Candidate,
  Checkpoint,
  Instant,
  JobError,
  JobEvent,
  JobKind,
  JobStage,
  JobStatus,
  Lane,
  Micros,
  PlannedCall,
  Scheduled,
  StoredFile,
  Uses,
  Warning,
} from "@onetake/contracts";

export interface DeliveryOutcome {
  delivered: boolean;
  httpStatus?: number;
  message?: string;
  /** How long the receiver asked us to wait. */
  askedWaitMs?: number;
}

/**
 * - `unsent`: waiting for a first or a further attempt.
 * - `sending`: marked by a worker; the provider may have it.
 * - `accepted`: the provider has it, and the result is to be polled or downloaded.
 * - `repeat`: equal to an earlier call of the same job, whose reading it is to get. It is never sent.
 * - `dropped`: given up unsent, because the job failed or was canceled.
 */
export type CallState = "unsent" | "sending" | "accepted" | "done" | "failed" | "dropped" | "uncertain" | "repeat";

/** What is known of a take that may have been billed. */
export interface Doubt {
  error: JobError;
  /** From a reply that was cut, or that could not be read. */
  traceId?: string;
  /** For the admin to choose from. */
  offers?: Offer[];
}

export type Offer = Candidate & { checkpoint: Checkpoint; traceId?: string };

/** What is still being done, with no person, to learn an uncertain call's outcome. */
export interface Watch {
  since: Instant;
  /** Its sender keeps the connection open until then. */
  listenUntil?: Instant;
  /** The next look at storage and the provider, and the last. */
  lookAt?: Instant;
  lookUntil?: Instant;
}

/** Why a provider's calls are held back: a rate limit, too many calls past their timeout, or an open breaker's error. */
export type WaitReason = "rate_limited" | "late_replies" | JobError["code"];

/** One request to a provider. */
export interface Call extends Omit<PlannedCall, "isRepeat">, Scheduled {
  index: number;
  state: CallState;
  /** Which purchase this is, from 1, or from 1,001 in a fallback. It names the files, and the request at a provider that deduplicates. */
  take: number;
  /** Attempts since the call was last opened by a person. */
  attempts: number;
  /** It is unsent and out of its queue, until a switch or a breaker lets it go on. */
  isParked?: boolean;
  /** How many sends in a row the provider has put off. Past a few, a send is listed only if something comes of it. */
  putOff?: number;
  unlistedSend?: JobEvent;
  /** The attempt that holds the `sending` mark, or that may still report on a call which is uncertain. */
  token?: string;
  /** When the last attempt left, until it is settled: where to look in a provider's history. */
  sentAt?: Instant;
  /** This take may have been billed, and nobody knows yet. */
  inDoubt?: boolean;
  doubt?: Doubt;
  watch?: Watch;
  /** At a provider with a history: shared by the calls whose results look alike there. */
  likeness?: string;
  checkpoint?: Checkpoint;
  /** Since when the result has been paid for and not yet stored. */
  paidAt?: Instant;
  /** Since when every try to fetch it has failed. */
  missedAt?: Instant;
  /** It is failed because the audio that came then was bad. */
  badAt?: Instant;
  /** Someone has asked for a look at storage and the provider. */
  checking?: boolean;
  /** What each take has cost. */
  billed?: Record<number, Micros>;
  /** The takes whose cost the tenant is not charged. */
  writtenOff?: number[];
  /** Set by a retry of a call that asked for a new reading: one that a later job has bought will do. */
  reusesSince?: Instant;
  /** Its files were missing from storage when another job wanted them. */
  isLost?: boolean;
  /** See `migrations.ts`. */
  isUnreserved?: boolean;
  /** On the first call, while the job has a `fallback`: all the calls that the job would have there. */
  fallbackCalls?: PlannedCall[];
}

/** Our own work on finished calls: converting, joining, typesetting. */
export interface Assembly extends Scheduled {
  failures: number;
  since: Instant;
  /** Tries begun after its time was up. */
  lateTries?: number;
}

/** The work of a job that publishes. See `rules/publication.ts`. */
export interface Publication extends Scheduled {
  attempts: number;
  /** Why the post may be public already. */
  doubt?: JobError;
}

export const publicationOf = ({ kind, publication, doubt }: Job): Publication | undefined =>
  kind === "publish" ? (publication ?? { ticket: 0, attempts: 0, doubt }) : undefined;

/** Where a job may move, whole, for as long as nothing of it may have been bought. */
export interface Fallback extends Pick<Job, "recipe" | "alwaysAssemble"> {
  uses: Uses;
  targets: (Lane & { target: string })[];
  /** The job's own voices or model that moving would leave. */
  leaves: Fallback["targets"];
  /** What it would cost more than the job's own calls. That is reserved too. */
  surplus: Micros;
  /** Why the job is to move, once its calls that are out have come back. */
  dueTo?: string;
}

export type Halt = "revocation" | "restore";

export interface Account {
  day: string;
  keyId: string;
}

/** What the calls of one voice or image model come to. A figure that is 0 is left out. */
export type Item = { provider: string; entryId: string } & Partial<
  Record<"charged" | "reserved" | "writtenOff" | "saved" | "characters" | "milliseconds" | "pictures", number>
>;

/** Whether a job at this stage is waiting for a person. */
export const isHeld = (stage?: JobStage): stage is "awaiting_approval" | "awaiting_review" =>
  stage === "awaiting_approval" || stage === "awaiting_review";

/** The part of a job that every change reads and writes. It is stored as one flat object, which does not grow with its calls. */
export interface Job
  extends JobOrigin, JobHashes, JobDesign, JobProgress, JobCallSums, JobTrouble, JobHolds, JobMoney, JobTimes {
  id: string;
  /** The size of its input as JSON. Jobs of format 1 have none, and count towards no limit on open work. */
  inputBytes?: number;
}

/** Who asked for the job, and how. */
export interface JobOrigin {
  tenant: string;
  requestId: string;
  kind: JobKind;
  customer?: string;
  project?: string;
  /** The trace that its request was a part of. */
  traceparent?: string;
  /** It came through the batch route. */
  isBatch?: boolean;
  /** A call that another job may have paid for is not bought again until a person has decided. */
  refusesDoubt?: boolean;
  runAt?: Instant;
  /** Makes the names of the job's files unguessable. */
  secret: string;
  metadata?: Record<string, string>;
  /** `baseUrl` is where the caller reached us, for the links in events. */
  webhook?: { url: string; baseUrl: string; isTenants?: boolean };
}

/** What tells a repeated or an equal request from a different one. */
export interface JobHashes {
  /** Tells the same request from another, also after the input is erased. */
  fingerprint: string;
  /** As `fingerprint`, with the hashes of the files that the request named in place of their IDs. */
  hashedFingerprint?: string;
  /** What the catalogue would have filled in at admission; spelling these out makes no other request. */
  defaults?: Record<string, unknown>;
  /** Equal for jobs that ask for the same thing, whatever their requestIds. A job that has one can be found by it. */
  contentHash?: string;
  /** Set if its text had to be cut into calls, so that a job with the same words can find it and cut them alike. */
  wordsHash?: string;
}

/** What is to be made of the finished calls. Only the kind knows the shape of its recipe, so what others read stands beside it. */
export interface JobDesign {
  /** What its kind is to make of the finished calls. Read it with `recipeOf`, since jobs of format 1 have none. */
  recipe?: Record<string, unknown>;
  /** The format that the outputs must be in. */
  format?: AudioFormat;
  /** The calls' files are never the outputs as they are. */
  alwaysAssemble?: boolean;
  /** For an MP3, the jobs that gave it most of its readings, and may have them encoded. */
  lenders?: string[];
}

/** How far the job has come. */
interface JobProgress {
  revision: number;
  status: JobStatus;
  stage?: JobStage;
  /** It is waiting for its `runAt`. */
  isScheduled?: boolean;
  fallback?: Fallback;
  /** What it uses in place of what its input names, since it has moved to its fallback. */
  fellBackTo?: Uses;
  assembly?: Assembly;
  /** Absent until the first attempt, so read it with `publicationOf`. */
  publication?: Publication;
  outputs?: StoredFile[];
  warnings?: Warning[];
  /** One of its events was given up, or is failing. */
  isWebhookFailing?: boolean;
}

/** What its calls come to, so that a change need not load them all. */
interface JobCallSums {
  providers: string[];
  callCount: number;
  /** How many calls are in each state. */
  tally: Partial<Record<CallState, number>>;
  /** How many of its finished calls were reused, and how many of its unsent ones wait for another job's. */
  reusedCalls?: number;
  awaitingCalls?: number;
  /** How many calls have a check outstanding. */
  checks?: number;
  /** How many calls have a watch. */
  watches?: number;
  /** How many calls are parked, and which provider's trouble last parked one. */
  parked?: number;
  parkedFor?: { provider: string; reason: WaitReason };
  /** While it is `queued`, the call by which its place in the queue is told. */
  firstInLine?: { call: number; ticket: number; lane: Lane };
}

/** What has gone wrong, or may have. */
interface JobTrouble {
  /** Why no more calls will be sent. */
  failure?: JobError;
  /** What the job is to fail with, once its other calls have ended. */
  badLine?: JobError;
  /** Why a call is uncertain. */
  doubt?: JobError;
  /** When the last watch of its calls ends. */
  settlesBy?: Instant;
  /** Lets a `check` succeed when it arrives just after the job has settled by itself. */
  wasUncertain?: boolean;
  retryUsed?: boolean;
}

/** Why the job waits for a person, or will. */
interface JobHolds {
  needsApproval?: boolean;
  /** Why a job that had been let go awaits approval after all. */
  haltedBy?: Halt;
  /** No person has yet passed the job's files. */
  needsReview?: boolean;
}

/** What the job costs, and whose day it is counted in. */
interface JobMoney {
  currency: string;
  estimated: Micros;
  charged: Micros;
  writtenOff?: Micros;
  /** What its reused calls would have cost. */
  saved?: Micros;
  /** The estimate of the calls that may yet be billed. */
  reserved: Micros;
  /** The same sums by voice or model. Jobs of formats 1 and 2 have none. */
  items?: Item[];
  /** Where the job last reserved, and so where it settles. */
  account: Account;
  /** What it had been charged in other accounts before a retry moved it. */
  earlier?: (Account & { charged: Micros; items?: Item[] })[];
}

/** When things happened to it. */
interface JobTimes {
  createdAt: Instant;
  /** When a person last set the job going again; the time limit for sending starts anew then. */
  reopenedAt?: Instant;
  /** When the admin last approved, retried or resent it. */
  approvedAt?: Instant;
  finishedAt?: Instant;
  deletedAt?: Instant;
  /** When retention removed the files that its outputs were made from, and when it removed all of its files. */
  piecesExpiredAt?: Instant;
  expiredAt?: Instant;
}

/** Whether the job's files are gone, because it was deleted or they have expired. */
export const isEmptied = ({ deletedAt, expiredAt }: Job): boolean => (deletedAt ?? expiredAt) !== undefined;

/** One webhook event on its way. */
export interface WebhookDelivery extends Scheduled {
  id: string;
  /** The exact text that is signed and sent. */
  body: string;
  attempts: number;
  pending: boolean;
  /** Its last try failed. */
  hasFailed?: boolean;
}

export type JobInput = Record<string, unknown>;

/** A job as it was at one version, with those of its calls that were asked for. */
export interface Snapshot {
  version: string;
  job: Job;
  calls: ReadonlyMap<number, Call>;
  deliveries: readonly WebhookDelivery[];
  /** All that a packed job held, to be written out again with any change. */
  unpacked?: Unpacked;
}

/** A job's hash, less its version, and its list of events, each as the text that was stored. */
export interface Unpacked {
  fields: Record<string, string>;
  events: string[];
}

export interface JobWithInput {
  job: Job;
  input: JobInput | null;
}

/** An approval, a retry or a resend begins the wait anew. */
export const waitingSinceOf = ({ reopenedAt, createdAt, runAt = 0 }: Job): Instant =>
  Math.max(reopenedAt ?? createdAt, runAt);

export const callsInOrder = (calls: Snapshot["calls"] = new Map()): Call[] =>
  [...calls.values()].sort((a, b) => a.index - b.index);
