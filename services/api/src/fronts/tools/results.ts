/** Quotes, receipts and problems as an agent reads them: short, and always ending in the next step. */
import { describeSizes } from "@onetake/catalogue";
import {
  describeSuspect,
  fromMicros,
  isUnsettled,
  type ModelList,
  type Problem,
  type Quote,
  type Receipt,
  toMicros,
  type ToolResult,
  type Usage,
} from "@onetake/contracts";
import { KINDS, TOOLS } from "@onetake/kinds";

/** MCP carries a result twice, as text and as structure, and both together must stay under 4 kB. */
const MAX_DETAIL_BYTES = 600;
const MAX_LIST_BYTES = 700;

const SAME_TASK = "Never start another task for this: it would be charged twice.";

const byteLength = (text: string): number => Buffer.byteLength(JSON.stringify(JSON.stringify(text)));

function clip(text: string, maxBytes = MAX_DETAIL_BYTES): string {
  const characters = Array.from(text.slice(0, maxBytes).toWellFormed());
  while (byteLength(characters.join("")) > maxBytes) characters.splice(-10);
  const kept = characters.join("");
  return kept.length < text.length ? `${kept}…` : text;
}

export function fromQuote({
  requestId,
  cost,
  existingJobId,
  needsApproval,
  pages,
  unspoken = [],
  changedVoices,
  sameJob,
  pendingJobIds,
  inDoubt: [doubt] = [],
}: Quote): ToolResult {
  if (doubt) return inDoubt(doubt.jobId);
  if (sameJob && isUnsettled(sameJob)) {
    const state = sameJob.stage?.startsWith("awaiting")
      ? "for this same thing awaits a person's decision"
      : "is making this same thing already";
    const message = `A task ${state}. Call get_task with this task_id. ${SAME_TASK}`;
    return { status: "pending", task_id: sameJob.id, request_id: sameJob.requestId, message };
  }
  const left = unspoken.filter(({ reason }) => reason !== "mark").map(({ text }) => text);
  const notes = [
    pages && ` It makes ${pages} ${pages === 1 ? "card" : "cards"}.`,
    needsApproval && " A person will then have to approve it.",
    changedVoices && " A voice has changed, so its unchanged lines are bought again.",
    pendingJobIds && " Another task is buying some of it, so it should cost less.",
    left.length > 0 && ` These ${left.length} parts will not be spoken: ${clip(left.join(" | "))}`,
  ];
  const price =
    cost.estimated > 0
      ? `It costs ${cost.estimated} ${cost.currency}; if the user accepts that, call`
      : "It is free. Call";
  const done = sameJob?.status === "Succeeded" ? sameJob.id : undefined;
  const opening = done
    ? "The task with this task_id has made this already, and get_task gives its result free. A new task is needed only if the user wants another."
    : "Nothing was generated.";
  const message = existingJobId
    ? "This request has been made already. Call get_task with this task_id."
    : `${opening} ${price} again with only this request_id, and confirm_execution equal to it.${notes.filter(Boolean).join("")}`;
  return { status: "quoted", task_id: existingJobId ?? done, request_id: requestId, cost, message };
}

const inDoubt = (task_id: string): ToolResult => ({
  status: "uncertain",
  task_id,
  error_code: "outcome_unknown",
  message: `The task with this task_id may have paid for this, or a part of it, and has no result. Call recover_task with it; if it stays uncertain, tell the user that a person must decide. ${SAME_TASK}`,
});

export function fromReceipt(receipt: Receipt): ToolResult {
  const { id, requestId, cost, error, outputs, progress, stage } = receipt;
  const task = { task_id: id, request_id: requestId, cost };
  const warnings = clip(receipt.warnings.map(({ message }) => `${message} `).join(""), MAX_DETAIL_BYTES / 2);
  if (receipt.input === null || receipt.expiredAt)
    return {
      status: "error",
      ...task,
      error_code: "deleted",
      message: `This task's files ${receipt.expiredAt ? "have expired" : "were deleted"}. Tell the user.`,
    };
  switch (receipt.status) {
    case "Pending": {
      if (stage?.startsWith("awaiting")) {
        const message = `It is ${stage.replace("_", " ")} by a person. Tell the user, and call get_task with this task_id later. ${SAME_TASK}`;
        return { status: "pending", ...task, message };
      }
      const state = `It is ${stage}, with ${progress.done} of ${progress.total} done.`;
      return {
        status: "pending",
        ...task,
        message: `${state} ${warnings}Call get_task with this task_id. ${SAME_TASK}`,
      };
    }
    case "Uncertain": {
      if (receipt.settlesBy) {
        const message = `The provider's reply is late or lost, and is being looked for until ${receipt.settlesBy}. Call get_task with this task_id. ${SAME_TASK}`;
        return { status: "pending", ...task, message };
      }
      const message = `The provider may have done, and billed, the work. Call recover_task with this task_id; if it stays uncertain, tell the user that a person must decide. ${SAME_TASK}`;
      return { status: "uncertain", ...task, error_code: error?.code, message };
    }
    case "Failed": {
      const next =
        receipt.nextAction === "retry"
          ? "Tell the user. Once the cause is gone, retry_task runs it again; do not start another."
          : "Tell the user. A changed request needs a new quote.";
      return { status: "error", ...task, error_code: error?.code, message: `${clip(error?.message ?? "")} ${next}` };
    }
    case "Succeeded": {
      const files = KINDS[receipt.kind].tool.toResult(outputs);
      if (files.voice_version) files.voice_version = clip(files.voice_version, 150);
      const places = clip(receipt.suspect.map(describeSuspect).join(" "), MAX_DETAIL_BYTES / 2);
      const doubts = places && `Tell the user to listen, since some of it may not say its text. ${places} `;
      return {
        status: "success",
        ...task,
        message: `${warnings}${doubts}Done. Give the user the link exactly as it is.`,
        ...files,
      };
    }
  }
}

const TOOL_WORDS: Record<string, string> = {
  requestId: "request_id",
  confirmExecution: "confirm_execution",
  basedOn: "based_on",
  "GET /v1/models": "list_media_models",
  ...Object.fromEntries(Object.values(TOOLS).flatMap(({ words }) => Object.entries(words))),
};
const REST_WORDS = new RegExp(`(${Object.keys(TOOL_WORDS).join("|")})(?! is not a known field)`, "g");

/** A field that the caller itself misspelled keeps its spelling. */
const inToolWords = (detail: string): string => detail.replace(REST_WORDS, (word) => TOOL_WORDS[word] ?? word);

/** A model told that "nothing was bought" feels free to buy, so only a refused purchase says so. */
export function fromProblem(problem: Problem, isPurchase: boolean): ToolResult {
  const { status, code, detail, jobId } = problem.toDocument();
  if (jobId && code === "wrong_state") return inDoubt(jobId);
  if (jobId) {
    const message =
      "This request_id has a task already, with other arguments. Call get_task with this task_id. Quote anew only if the user wants a second, separately charged result.";
    return { status: "error", error_code: code, task_id: jobId, message };
  }
  const remedy = status === 400 || status === 404 ? "Correct it and call again." : "Tell the user.";
  const next =
    status >= 500 ? "" : isPurchase ? ` This call bought nothing. ${remedy}` : ` ${remedy} Do not start another task.`;
  return { status: "error", error_code: code, message: clip(inToolWords(detail)) + next };
}

export function fromModels({ currency, voices, imageModels }: ModelList): ToolResult {
  const fit = (lines: string[]): string[] => {
    let bytes = 0;
    return lines.filter((line) => (bytes += byteLength(line)) <= MAX_LIST_BYTES);
  };
  const about = (description?: string): string => (description ? `${description}; ` : "");
  const voiceLines = fit(
    voices.map((voice) => `${voice.id}: ${about(voice.description)}${voice.pricePerMillionChars}/M chars`),
  );
  const modelLines = fit(
    imageModels.map(
      (model) => `${model.id}: ${about(model.description)}${describeSizes(model.sizes)}; ${model.pricePerImage}/image`,
    ),
  );
  const isCut = voiceLines.length < voices.length || modelLines.length < imageModels.length;
  const message = `Prices are in ${currency}. Pass the ID before the colon to a tool, for a quote.${isCut ? " More IDs are in the tools' schemas." : ""}`;
  return { status: "success", voices: voiceLines, image_models: modelLines, message };
}

export function fromUsage({ currency, total, budgets }: Usage): ToolResult {
  const left = budgets.map(({ keyId, budget: { period, maxCost, maxJobs }, used }) => ({
    of: keyId ? "this key" : "the tenant",
    period,
    cost_left: maxCost === undefined ? undefined : fromMicros(Math.max(0, toMicros(maxCost) - toMicros(used.cost))),
    jobs_left: maxJobs === undefined ? undefined : Math.max(0, maxJobs - used.jobs),
  }));
  const message = `The tenant has spent ${total.charged} ${currency} this month. ${left.length > 0 ? "A job must fit each budget that is listed." : "No budget limits you."}`;
  return { status: "success", budgets: left, message };
}
