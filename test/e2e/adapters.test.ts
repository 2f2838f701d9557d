import { serveOnLoopback } from "@onetake/testing/loopback";
import { afterAll, describe, expect, it } from "vitest";
import { LOST_REPLIES } from "../simulator/faults.ts";
import { type Fault, type ProviderType, startSimulator, type Step } from "../simulator/index.ts";
import { describedOpenAi } from "../support/described.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";

interface Outcome {
  status: string;
  code?: string;
  bills: number;
  /** Generating requests that reached the provider, billed or not. */
  requests: number;
}

interface Adapter {
  name: string;
  type: ProviderType;
  kind: "speech" | "image";
  settings?: object;
  maxCount?: number;
  isDescribed?: boolean;
  /** The steps that follow the paid request. */
  steps?: Step[];
  /** Where this provider's outcome differs from the usual one, by case. */
  differs?: Record<string, Outcome>;
}

interface Case {
  name: string;
  fault?: Fault;
  times?: number;
  step?: Step;
  settings?: object;
  order?: object;
  appliesTo?: (adapter: Adapter) => boolean;
  outcome: Outcome;
}

const succeeded = (requests = 1) => ({ status: "Succeeded", bills: 1, requests });
const failed = (code: string, requests = 1) => ({ status: "Failed", code, bills: 0, requests });
const uncertain = (bills: number) => ({ status: "Uncertain", code: "outcome_unknown", bills, requests: 1 });
const each = (names: readonly string[], outcome: Outcome) => Object.fromEntries(names.map((name) => [name, outcome]));

const NO_CODE_FOR_CONTENT = { content_refused: failed("provider_rejected") };

const INTERNAL_ERRORS = ["internal_error once", "internal_error always"];
const NO_CODE_FOR_FAILURE = each(INTERNAL_ERRORS, uncertain(1));
/** The vendor does not say that work which failed is free. */
const FAILURE_MAY_BE_BILLED = each(INTERNAL_ERRORS, uncertain(0));
const FOUND_IN_HISTORY = each([...LOST_REPLIES, ...INTERNAL_ERRORS, "bad_payload"], succeeded());

const ADAPTERS: Adapter[] = [
  { name: "minimax speech", type: "minimax", kind: "speech", differs: NO_CODE_FOR_FAILURE },
  { name: "minimax images", type: "minimax", kind: "image", differs: NO_CODE_FOR_FAILURE },
  { name: "openai speech", type: "openai", kind: "speech", differs: NO_CODE_FOR_FAILURE },
  { name: "http", type: "openai", kind: "speech", isDescribed: true, differs: NO_CODE_FOR_FAILURE },
  { name: "openai images", type: "openai", kind: "image", differs: NO_CODE_FOR_FAILURE },
  { name: "elevenlabs", type: "elevenlabs", kind: "speech", differs: { ...NO_CODE_FOR_CONTENT, ...FOUND_IN_HISTORY } },
  {
    name: "vbox tts",
    type: "vbox",
    kind: "speech",
    steps: ["download"],
    // This route says only that it failed, which may pass.
    differs: { content_refused: failed("provider_unavailable", 2), ...NO_CODE_FOR_FAILURE },
  },
  {
    name: "vbox simple-generate",
    type: "vbox",
    kind: "speech",
    settings: { route: "simple-generate" },
    steps: ["download"],
    differs: { ...NO_CODE_FOR_CONTENT, ...NO_CODE_FOR_FAILURE },
  },
  {
    name: "replicate",
    type: "replicate",
    kind: "image",
    steps: ["poll", "download"],
    differs: FOUND_IN_HISTORY,
  },
  {
    name: "dashscope speech",
    type: "dashscope",
    kind: "speech",
    steps: ["download"],
    differs: FAILURE_MAY_BE_BILLED,
  },
  { name: "dashscope images", type: "dashscope", kind: "image", steps: ["poll", "download"] },
  { name: "gemini speech", type: "gemini", kind: "speech" },
  { name: "gemini images", type: "gemini", kind: "image", maxCount: 1 },
  { name: "fal", type: "fal", kind: "image", steps: ["poll", "download"], differs: NO_CODE_FOR_FAILURE },
  {
    name: "microi",
    type: "microi",
    kind: "image",
    steps: ["poll", "download"],
    differs: {
      // It deduplicates, so a request whose reply was lost is sent again.
      ...each([...LOST_REPLIES, "reset_before"], succeeded(2)),
      ...FAILURE_MAY_BE_BILLED,
      task_failed: uncertain(1),
      // Nothing says that a canceled task is free.
      task_aborted: uncertain(0),
    },
  },
];

const hasTasks = ({ steps }: Adapter) => steps?.includes("poll") === true;
const always = (fault: Fault, outcome: Outcome) => ({ name: fault, fault, times: Infinity, outcome });
const once = (fault: Fault, outcome: Outcome) => ({ name: fault, fault, outcome });
const atStep =
  (step: Step) =>
  (fault: Fault): Case => ({
    name: `${fault} on a ${step}`,
    fault,
    step,
    appliesTo: ({ steps }) => steps?.includes(step) === true,
    outcome: succeeded(),
  });

const closed = await serveOnLoopback(() => {});

const CASES: Case[] = [
  { name: "success", outcome: succeeded() },
  { name: "never sent", settings: { baseUrl: closed.url }, outcome: failed("provider_unavailable", 0) },
  // With no retries allowed, success shows that waiting spent no attempt.
  { ...once("rate_limit", succeeded(2)), settings: { maxRetries: 0 } },
  always("bad_key", failed("provider_auth")),
  always("no_credit", failed("provider_quota")),
  always("content_refused", failed("content_refused")),
  always("bad_request", failed("provider_rejected")),
  ...(["overloaded", "internal_error"] as const).flatMap((fault) => [
    { ...once(fault, succeeded(2)), name: `${fault} once` },
    { ...always(fault, failed("provider_unavailable", 2)), name: `${fault} always` },
  ]),
  // The caller cannot tell this reset from one after the work.
  once("reset_before", uncertain(0)),
  ...LOST_REPLIES.map((fault) => ({
    ...once(fault, uncertain(1)),
    settings: fault === "timeout" ? { timeoutSeconds: 4 } : {},
  })),
  { ...once("bad_payload", uncertain(1)), appliesTo: ({ steps }) => !steps },
  {
    ...once("fewer_images", succeeded()),
    order: { count: 2 },
    appliesTo: ({ kind, maxCount }) => kind === "image" && maxCount !== 1,
  },
  { ...once("task_failed", succeeded(2)), appliesTo: hasTasks },
  {
    ...always("task_aborted", failed("provider_unavailable")),
    settings: { maxRetries: 0 },
    appliesTo: hasTasks,
  },
  { ...once("task_uncertain", uncertain(1)), appliesTo: ({ type }) => type === "microi" },
  { ...once("task_recoverable", succeeded()), appliesTo: ({ type }) => type === "microi" },
  ...(["rate_limit", "internal_error", "reset_after", "html"] as const).map(atStep("poll")),
  ...(["overloaded", "cut_off", "bad_payload"] as const).map(atStep("download")),
];

const simulator = await startSimulator();

// A provider and an account for each, so that no case trips another's outage breaker.
const trials = ADAPTERS.flatMap((adapter) =>
  CASES.filter(({ appliesTo }) => appliesTo?.(adapter) ?? true).map((testCase) => {
    // Microi replaces its token with every reply, so an adapter that kept the old one would be locked out.
    const account = simulator.account(adapter.type, { tokenMs: 0 });
    if (testCase.fault) account.fail(testCase.fault, testCase);
    return { adapter, testCase, account, id: account.options.name };
  }),
);
type Trial = (typeof trials)[number];

const byId = (entry: (trial: Trial) => object | false) =>
  Object.fromEntries(trials.map((trial) => [trial.id, entry(trial)]).filter(([, value]) => value));

const service = await startService({
  catalogue: {
    providers: byId(({ account, adapter, testCase }) => ({
      ...(adapter.isDescribed ? describedOpenAi(account.provider) : account.provider),
      maxRetries: 1,
      lateReplySeconds: 1,
      ...adapter.settings,
      ...testCase.settings,
    })),
    voices: byId(({ id, adapter, account }) => adapter.kind === "speech" && { provider: id, ...account.voice }),
    imageModels: byId(
      ({ id, adapter, account }) => adapter.kind === "image" && { provider: id, ...account.imageModel },
    ),
  },
  variables: Object.assign({}, ...trials.map(({ account }) => account.variables)),
});
// Only now, so that none of the servers above was given its port.
await closed.stop();
const caller = await service.caller();

afterAll(async () => {
  await simulator.stop();
  await service.stop();
});

// Every job is submitted before the first is awaited, so that their backoffs and timeouts pass side by side.
const submissions = new Map<Trial, Promise<{ id: string }>>();
for (const trial of trials) {
  const { id, adapter, testCase } = trial;
  const order =
    adapter.kind === "speech" ? { text: "Doors closing.", voiceId: id } : { prompt: "a tin kettle", model: id };
  const submission = caller.submit(adapter.kind, { ...order, ...testCase.order });
  submissions.set(trial, submission);
  await Promise.allSettled([submission]);
}

describe.for(ADAPTERS)("$name", (adapter) => {
  const own = trials.filter((trial) => trial.adapter === adapter);
  const receiptOf = async (trial: Trial) => caller.final((await submissions.get(trial)!).id);

  it.for(own.map((trial) => [trial.testCase.name, trial] as const))("%s", async ([name, trial]) => {
    const { bills, stats } = trial.account;
    const receipt = await receiptOf(trial);

    const outcome = {
      status: receipt.status,
      code: receipt.error?.code,
      bills: bills.length,
      requests: stats.requests,
    };
    expect(outcome, receipt.error?.message).toEqual(adapter.differs?.[name] ?? trial.testCase.outcome);
    expect(JSON.stringify(receipt)).not.toContain(simulator.url);
    expect(JSON.stringify(receipt)).not.toContain("simulated-key");
    if (receipt.status === "Failed") expect(receipt.cost.charged).toBe(0);
    if (receipt.status !== "Succeeded") return;

    const { voice, imageModel } = trial.account;
    const unitPrice = adapter.kind === "speech" ? voice!.pricePerMillionChars / 1e6 : imageModel!.pricePerImage;
    expect(receipt.cost.charged).toBeCloseTo(bills[0]!.units * unitPrice, 6);
    expect(receipt.outputs).toHaveLength(1);
    expect(await download(receipt.outputs[0].url)).toHaveLength(receipt.outputs[0].bytes);
    if (trial.testCase.step) expect(stats[`${trial.testCase.step as "poll" | "download"}s`]).toBeGreaterThan(1);
    if (name === "fewer_images") expect(receipt.warnings).toHaveLength(1);
  });
});
