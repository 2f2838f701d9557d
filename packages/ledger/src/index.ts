export { copyLedger, holdsJobs } from "./copy-data.ts";
export { purgeErased } from "./erasures.ts";
export { filePrefix, fileStem, inputName, newFileSecret, replyName, resultStem, streamTokenOf } from "./file-names.ts";
export { FORMAT_VERSION, raiseFormat } from "./format.ts";
export type { Page } from "./jobs/job-reader.ts";
export type { Rule } from "./jobs/job-store.ts";
export { JobWatcher } from "./jobs/job-watcher.ts";
export type { NewJob } from "./jobs/new-job.ts";
export type { ParkedGroup } from "./jobs/parked-calls.ts";
export { Ledger } from "./ledger.ts";
export { type ReadingWithHolder, readingOf, type Recalled } from "./memory/memory.ts";
export { askerOf } from "./memory/reuser.ts";
export { recipeOf } from "./migrations.ts";
export { countDays, startOf } from "./money/calendar.ts";
export type { OwnedBudget } from "./money/owned-budget.ts";
export type { Figures, UsageRow } from "./money/usage.ts";
export { errorOf, hasSettled, isCanceled, nextActionOf, outputsOf, settlesByOf, toReceipt } from "./receipt.ts";
export {
  type Call,
  callsInOrder,
  type Halt,
  isEmptied,
  isHeld,
  type Job,
  type JobInput,
  type JobWithInput,
  type Offer,
  publicationOf,
  type Snapshot,
  waitingSinceOf,
  type WaitReason,
  type WebhookDelivery,
} from "./records.ts";
export { type Terms, termsFor, withCustomer } from "./rules/admission.ts";
export { beginLateTry, failAssembly, finishAssembly, isAssemblyOverdue } from "./rules/assembly.ts";
export { extendMark, keepCheckpoint, markSending, type SendMark, succeed } from "./rules/attempts.ts";
export { type BadAudio, recordBadAudio } from "./rules/bad-audio.ts";
export {
  abandon,
  ADMIN,
  approve,
  askForCheck,
  cancel,
  erase,
  expectRevision,
  failIfOverdue,
  halt,
  isOverdue,
  reject,
  resend,
  retry,
  start,
  type Windfalls,
} from "./rules/decisions.ts";
export { recordDelivery, redeliver, webhookTypeOf } from "./rules/deliveries.ts";
export type { DeliveryOutcome } from "./records.ts";
export { AFTER_FAILURE, jobErrorOf } from "./rules/failure-table.ts";
export { type FailureContext, type FetchFailure, recordFetchFailure, recordSendFailure } from "./rules/failures.ts";
export { FALLBACK_CAUSES, fallBack, hasFallbackFor } from "./rules/fallback.ts";
export { estimateOf } from "./rules/job-edit.ts";
export { adopt, endLook, type LookResult, loseListener, resendByRule } from "./rules/looks.ts";
export type { ResendRule } from "./rules/retry-policy.ts";
export { park, renameProviders, unpark } from "./rules/parking.ts";
export { beginPublication, failPublication, finishPublication } from "./rules/publication.ts";
export { catchUp, endForErasure, loseFiles } from "./rules/restore.ts";
export { listenMs, NO_RETRIES, resendLimitsOf, throttleMs } from "./rules/retry-policy.ts";
export { asReopened, doubtMessage, looksInMemory, scopeOf } from "./rules/reuse.ts";
export { RESULT_PATIENCE_MS, SEND_WITHIN_MS } from "./rules/timing.ts";
export { writeOff } from "./rules/write-off.ts";
export type { SimilarSends } from "./sends.ts";
export { ownerOf, stepsOf } from "./steps.ts";
export type { Claim, ClaimEnding } from "./takeovers.ts";
export { fileIdOf, type Upload } from "./uploads.ts";
export type { JobFilter } from "./jobs/indexes.ts";
export { wordsToFind } from "./jobs/search.ts";
export { endedAt, expireFiles, expirePieces, hasEndedBy, hasLostPieces, piecesOf } from "./rules/expiry.ts";
export { createdAtOf } from "./jobs/job-ids.ts";
export type { KeyHalts } from "./halts.ts";
