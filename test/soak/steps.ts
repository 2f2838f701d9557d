/** What users, the admin, providers and time can do. A new feature adds its steps here. */
import { setTimeout as delay } from "node:timers/promises";
import { DAY_MS } from "@onetake/contracts";
import fc from "fast-check";
import { type Fault, FAULTS, isAmong, TASK_FAULTS } from "../simulator/faults.ts";
import { checkWhatIsShown } from "./promises.ts";
import { billsHeardIn, PROVIDER_NAMES } from "./providers.ts";
import type { Seen, User, World } from "./world.ts";

/** They are few, so that jobs often want the same line. */
export const LINES = [
  "Mind the gap, please.",
  "Your order has shipped.",
  "雨夜，旧书店还亮着灯。",
  "The last lamp in the old street is still lit.",
];

const maybe = <T>(arbitrary: fc.Arbitrary<T>, oneIn = 2) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const oneOf = fc.constantFrom;
const user = oneOf<User>("plain", "plain", "plain", "reviewed", "reviewed", "limited", "stranger");
const voice = oneOf("main", "main", "spare");
/** Counted back from the newest, which is where most happens. */
const recent = oneOf(0, 0, 0, 1, 1, 2, 3, 5, 8);

const trouble = {
  fault: fc.oneof(oneOf<Fault>("no_credit", "no_credit", "overloaded", "reset_after"), oneOf(...FAULTS)),
  times: oneOf(1, 1, 2, 6),
  at: oneOf("generate", "generate", "poll", "download"),
};

const common = {
  trouble: maybe(fc.record(trouble), 3),
  user,
  reuse: oneOf(true, true, false, undefined),
  project: maybe(oneOf("one", "two"), 3),
  basedOn: maybe(recent, 4),
  customer: oneOf("ann", "bo"),
  runInMs: maybe(oneOf(2_000, 1_800_000), 8),
};

function step<T>(
  weight: number,
  fields: { [K in keyof T]: fc.Arbitrary<T[K]> },
  play: (world: World, given: T) => unknown,
) {
  return { weight, given: fc.record(fields), play };
}

const pick = <T>(all: T[], back: number): T | undefined => all.at(-1 - (back % all.length));
const jobAt = (world: World, back: number, isWanted = (_: Seen) => true) =>
  pick([...world.jobs.values()].filter(isWanted), back);

const isBaseFor = (kind: string) => (job: Seen) => job.kind === kind && !job.isErased;

/** The provider's answer to these does not prove that nothing was billed. */
const UNBILLED_DOUBTS: Fault[] = ["reset_before", "internal_error"];

function fail(world: World, provider: string, { fault, times, at }) {
  const account = world.providers.accounts[provider];
  const isOfTask = isAmong(TASK_FAULTS, fault);
  if (isOfTask && !account.protocol.taskFaults?.includes(fault)) return;
  world.hasUnbilledDoubts ||= UNBILLED_DOUBTS.includes(fault);
  // These take a second or two of real time each. A download that times out would take minutes.
  const isSlow = fault === "timeout" || fault === "late";
  account.fail(fault, {
    times: isSlow ? 1 : times,
    step: account.imageModel && !account.voice && !isOfTask && fault !== "timeout" ? at : "generate",
  });
}

async function submit(world: World, kind: string, { user, basedOn, customer, trouble, runInMs = 0, ...fields }) {
  if (trouble) fail(world, fields.voiceId ?? fields.voiceMapping?.A ?? "painter", trouble);
  const requestId = `request ${world.log.length}`;
  const base = basedOn === undefined ? undefined : jobAt(world, basedOn, isBaseFor(kind));
  const runAt = runInMs ? new Date(world.service.clock.now() + runInMs).toISOString() : undefined;
  const request = { ...fields, basedOn: base?.id, customer, runAt, requestId, confirmExecution: requestId };
  // A lost answer makes a caller send it again.
  const replies = await Promise.all([1, 2].map(() => world.ask(user, "POST", `/v1/jobs/${kind}`, request)));
  const jobs = replies.flatMap(({ body }) => (body.id ? body : []));
  if (new Set(jobs.map(({ id }) => id)).size > 1) throw new Error(`${requestId} made two jobs`);
  if (jobs[0]?.streamUrl && fields.format !== "mp3") void listen(world, jobs[0]);
}

async function listen(world: World, { id, streamUrl }) {
  const chunks: Uint8Array[] = [];
  world.listeners.push({ jobId: id, chunks });
  try {
    const response = await fetch(streamUrl, { signal: world.hangUp.signal });
    if (response.status === 500) world.serverErrors.push(`The stream of ${id} answered 500`);
    if (response.ok) for await (const chunk of response.body!) chunks.push(chunk);
  } catch {
    // A stream is broken off if its job does not succeed.
  }
}

export async function erase(world: World, job: Seen) {
  const bills = world.providers.bills.length;
  const { status } = await world.ask("admin", "DELETE", `/v1/jobs/${job.id}`);
  if (status === 200) Object.assign(job, { isErased: true, goneAfterBills: job.goneAfterBills ?? bills });
}

export async function decide(world: World, { id, stage, outputs, kind }, action: string) {
  const wav = outputs.find(({ mediaType }) => mediaType === "audio/wav");
  if (
    action === "approve" &&
    stage === "awaiting_review" &&
    (kind === "speech" || kind === "dialogue" || kind === "book")
  ) {
    // The pitches of an MP3 are not read, so passing one passes all that its words could be.
    const { input, tenant } = world.jobs.get(id)!;
    const could = world.providers.bills.flatMap(({ text, jobId }, number) =>
      JSON.stringify(input).includes(text) && world.jobs.get(jobId)?.tenant === tenant ? number : [],
    );
    for (const number of wav ? billsHeardIn((await world.fetch(wav.url)).bytes) : could) world.passed.add(number);
  }
  if (action === "approve" && world.jobs.get(id)!.isRewound) world.jobs.get(id)!.askedAgain += 1;
  await world.ask("admin", "POST", `/v1/admin/jobs/${id}/${action}`, { stage });
}

export const STEPS = {
  speech: step(8, { ...common, text: oneOf(...LINES), voiceId: voice }, (world, given) =>
    submit(world, "speech", given),
  ),

  dialogue: step(
    8,
    {
      ...common,
      turns: fc.array(fc.tuple(oneOf("A", "A", "B"), oneOf(...LINES)), { minLength: 1, maxLength: 4 }),
      voices: fc.tuple(voice, voice),
      retake: maybe(oneOf([1], [1], "suspect"), 5),
      format: maybe(fc.constant("mp3"), 4),
    },
    (world, { turns, voices: [A, B], ...given }) =>
      submit(world, "dialogue", {
        ...given,
        script: turns.map((turn) => turn.join(": ")).join("\n"),
        voiceMapping: { A, B },
      }),
  ),

  /** Prose with a voice for its quoted line. */
  chapter: step(
    2,
    { ...common, lines: fc.tuple(oneOf(...LINES), oneOf(...LINES)), quotes: voice },
    (world, { lines, ...given }) =>
      submit(world, "dialogue", {
        ...given,
        prose: true,
        script: `${lines[0]}\n“${lines[1]}”`,
        voiceMapping: { A: "main" },
      }),
  ),

  /** Any dialogues are named, also those that are erased, rejected or another tenant's. */
  book: step(3, { user, backs: fc.array(recent, { minLength: 1, maxLength: 2 }) }, (world, { user, backs }) => {
    const chapters = backs
      .flatMap((back) => jobAt(world, back, ({ kind }) => kind === "dialogue") ?? [])
      .map(({ id }) => ({ title: "A chapter", job: id }));
    const book = { title: "A book", chapters, format: "wav" };
    return (
      chapters.length > 0 &&
      submit(world, "book", { ...book, user, customer: "ann", basedOn: undefined, trouble: undefined })
    );
  }),

  cards: step(2, { ...common, prompt: maybe(oneOf("A lamp", "A train")) }, (world, { prompt, ...given }) =>
    submit(world, "cards", {
      ...given,
      text: "A card",
      width: 600,
      height: 600,
      background: prompt && { prompt, model: "painter" },
    }),
  ),

  image: step(3, { ...common, prompt: oneOf("A lamp", "A train"), count: oneOf(1, 1, 2) }, (world, given) =>
    submit(world, "image", { ...given, model: "painter" }),
  ),

  /** An earlier request is made again, as an edit of its job, and perhaps of another voice or by another key. */
  edit: step(
    4,
    { back: recent, user, voiceId: voice, reuse: common.reuse, trouble: maybe(fc.record(trouble)) },
    (world, { back, voiceId, ...given }) => {
      const { kind, input } = jobAt(world, back, (job) => isBaseFor("dialogue")(job) && !job.input.prose) ?? {};
      const edited = {
        script: `${input?.script}\nB: ${LINES[back % LINES.length]}`,
        voiceMapping: { A: voiceId, B: voiceId },
      };
      return kind && submit(world, kind, { ...given, ...edited, basedOn: back, customer: "ann" });
    },
  ),

  /** The job is waited for, and then the caller hangs up. */
  openAi: step(
    2,
    { user, input: oneOf(...LINES), voice, isFresh: maybe(fc.constant(true), 4) },
    async (world, { user, isFresh, ...given }) => {
      const hangUp = new AbortController();
      const before = world.jobs.size;
      let isAnswered = false;
      const answer = fetch(`${world.service.url}/openai/v1/audio/speech`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${world.keys.get(user)!.key}`,
          ...(isFresh && { "cache-control": "no-cache" }),
        },
        body: JSON.stringify({ ...given, response_format: "wav" }),
        signal: hangUp.signal,
      })
        .then(
          ({ status }) => status === 500 && world.serverErrors.push("The OpenAI route answered 500"),
          () => undefined,
        )
        .finally(() => (isAnswered = true));
      // A new reading may take over an earlier job that is still open, and then there is neither a new job nor an answer.
      for (let looks = 0; looks < 50 && !isAnswered && world.jobs.size === before; looks++) await world.list();
      await world.rest();
      hangUp.abort();
      await answer;
    },
  ),

  act: step(
    10,
    {
      back: recent,
      action: oneOf("cancel", "retry", "retry", "check", "resend", "abandon", "write-off"),
      isAdmin: fc.boolean(),
    },
    async (world, { back, action, isAdmin }) => {
      const wanted = { cancel: "Pending", retry: "Failed" }[action] ?? "Uncertain";
      const jobs = (await world.list()).toReversed();
      const { id, requestId } =
        pick(
          jobs.filter(({ status }) => status === wanted),
          back,
        ) ??
        pick(jobs, back) ??
        {};
      const job = world.jobs.get(id);
      if (!job) return;
      const who = isAdmin ? "admin" : job.user;
      if (action === "resend" || action === "retry") job.askedAgain += 1;
      if (action === "write-off") return world.ask("admin", "POST", `/v1/admin/jobs/${id}/write-off`);
      if (action === "cancel" || action === "retry") return world.ask(who, "POST", `/v1/jobs/${id}/${action}`);
      await world.ask(who, "POST", `/v1/jobs/${id}/recover`, {
        action,
        ...(action === "resend" && { confirmExecution: requestId }),
      });
    },
  ),

  decide: step(6, { back: recent, action: oneOf("approve", "approve", "reject") }, async (world, { back, action }) => {
    const job = pick(
      (await world.list()).filter(({ stage }) => stage?.startsWith("awaiting")),
      back,
    );
    if (job) await decide(world, job, action);
  }),

  erase: step(3, { back: recent }, (world, { back }) => world.jobs.size > 0 && erase(world, jobAt(world, back)!)),

  prune: step(1, { filter: oneOf("customer=ann", "kind=publish", "project=one") }, async (world, { filter }) => {
    for (const { id } of (await world.ask("plain", "GET", `/v1/jobs?${filter}`)).body.jobs)
      await erase(world, world.jobs.get(id)!);
  }),

  customer: step(
    2,
    { customer: common.customer, action: oneOf("erase", "erase", "limit", "free") },
    async (world, { customer, action }) => {
      const path = `/v1/admin/tenants/north/customers/${customer}`;
      if (action !== "erase")
        return world.ask("admin", "PUT", path, {
          budget: action === "limit" ? { period: "month", maxCost: 0.3 } : null,
        });
      const bills = world.providers.bills.length;
      await world.ask("admin", "DELETE", path);
      // An erasure that is refused halfway has erased some.
      for (const { id, input } of await world.list()) {
        const job = world.jobs.get(id)!;
        if (input === null) Object.assign(job, { isErased: true, goneAfterBills: job.goneAfterBills ?? bills });
      }
    },
  ),

  /** A draft goes as far as `stage`. Its audio, or the job that publishes it, may be erased on the way. */
  post: step(
    4,
    {
      back: recent,
      stage: oneOf(0, 1, 2, 2, 2, 2),
      eraseAfterMs: maybe(fc.nat(60)),
      isEdit: maybe(fc.constant(true), 5),
    },
    async (world, { back, stage, eraseAfterMs, isEdit }) => {
      const ready = (await world.list()).filter(
        ({ outputs, kind, tenant }) => outputs[0]?.duration && kind !== "publish" && tenant === "north",
      );
      const audio = pick(ready.toReversed(), back)?.id;
      if (!audio) return;
      const content = { platform: "show", title: `Episode ${world.log.length}`, content: "Notes", audio };
      const { id } = (
        await world.ask("plain", "POST", "/v1/drafts", { ...content, replaces: isEdit && world.drafts.at(-1) })
      ).body;
      if (!id) return;
      world.drafts.push(id);
      if (stage > 0) await world.ask("admin", "POST", `/v1/admin/drafts/${id}/approve`);
      await Promise.all([
        stage > 1 && world.ask("plain", "POST", `/v1/drafts/${id}/publish`),
        eraseAfterMs !== undefined && delay(eraseAfterMs).then(() => erase(world, world.jobs.get(audio)!)),
      ]);
    },
  ),

  draft: step(
    2,
    { back: recent, action: oneOf("approve", "reject", "withdraw", "publish", "erase") },
    (world, { back, action }) => {
      const id = pick(world.drafts, back);
      return (
        id &&
        (action === "publish"
          ? world.ask("plain", "POST", `/v1/drafts/${id}/publish`)
          : world.ask("admin", "POST", `/v1/admin/drafts/${id}/${action}`))
      );
    },
  ),

  fault: step(2, { provider: oneOf(...PROVIDER_NAMES), ...trouble }, (world, given) =>
    fail(world, given.provider, given),
  ),

  heal: step(2, {}, (world) => Object.values(world.providers.accounts).forEach((account) => account.heal())),

  hold: step(2, { provider: oneOf("main", "spare") }, (world, { provider }) =>
    world.releases.length > 0 ? world.release() : world.releases.push(world.providers.accounts[provider].hold()),
  ),

  switch: step(
    3,
    {
      path: oneOf(...["main", ...PROVIDER_NAMES, "channel.show"].map((name) => `providers/${name}`), "kinds/dialogue"),
      enabled: fc.boolean(),
    },
    (world, { path, enabled }) =>
      world.switched.add(path) && world.ask("admin", "PUT", `/v1/admin/${path}`, { enabled }),
  ),

  reload: step(1, { voiceVersion: oneOf(1, 2), hasFallbacks: oneOf(true, true, false) }, (world, given) =>
    world.reload(given),
  ),

  revoke: step(1, { user, keepJobs: fc.boolean() }, async (world, { user, keepJobs }) => {
    const { id, key } = world.keys.get(user)!;
    await world.ask("admin", "DELETE", `/v1/admin/keys/${id}?keepJobs=${keepJobs}`);
    world.revokedKeys.push(key);
    await world.giveKey(user);
  }),

  wait: step(5, { ms: oneOf(3_000, 3_000, 30_000, 3_600_000) }, (world, { ms }) => world.wait(ms)),

  expire: step(1, { days: oneOf(1.25, 2.5, 4.5) }, (world, { days }) =>
    world.rest().then(() => world.wait(days * DAY_MS)),
  ),

  backUp: step(2, {}, (world) => world.backUp()),

  restore: step(1, {}, (world) => world.restore()),

  look: step(2, {}, async (world) => {
    await world.rest();
    await checkWhatIsShown(world);
  }),
};
