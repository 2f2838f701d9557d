import { z } from "zod";
import { Manner } from "./manner.ts";
import { FileId, Sha256 } from "./files.ts";
import { Finishing } from "./finishing.ts";
import { JobId } from "./job-id.ts";
import { LIMITS } from "./limits.ts";
import { formatCount, HttpUrl, isSpeakable, label, lengthObjection, visibleText, wholeString } from "./text.ts";

export const AudioFormat = z.enum(["wav", "mp3"]);
export type AudioFormat = z.infer<typeof AudioFormat>;

export const RequestId = label(LIMITS.requestIdChars);

export const ProjectName = label(LIMITS.projectChars);

/** It stands in paths, where a browser or a client would take dots alone for a step up. */
export const CustomerId = label(LIMITS.customerChars)
  .refine((id) => !/^\.\.?$/.test(id), "must not be only dots")
  .refine((id) => id === id.trim(), "must not start or end with a space");

export const DraftId = z.string().regex(/^draft_[0-9a-f]{24}$/, "must be a draft's ID, such as draft_3f9a…");

export const WebhookUrl = HttpUrl.max(2_000).refine(
  (url) => !/^\w+:\/\/[^/?#]*@/.test(url),
  "must not hold a user name or password; verify the signature instead",
);

const Metadata = z
  .record(wholeString, wholeString)
  .refine(
    (metadata) => new TextEncoder().encode(JSON.stringify(metadata)).length <= LIMITS.metadataBytes,
    "is over 2 kB as JSON; keep the rest on your side",
  );

const envelope = {
  requestId: RequestId.describe("Yours to choose. Sending it again returns the same job and costs nothing"),
  confirmExecution: z
    .string("must equal requestId to run the job")
    .optional()
    .describe("Set to the requestId to run the job. Left out, you get a quote"),
  customer: CustomerId.optional().describe("Whom of your own customers it is for, for their budget and their bill"),
  runAt: z.iso
    .datetime({ offset: true, error: "must be a time with its zone, such as 2026-12-31T08:00:00Z" })
    .optional()
    .describe(`The job reserves its cost now, and starts then. Up to ${LIMITS.runAtDays} days ahead`),
  webhookUrl: WebhookUrl.optional().describe("By default, the tenant's own"),
  metadata: Metadata.default({}).describe("Echoed back in the receipt. Up to 2 kB as JSON"),
  basedOn: z
    .union([JobId, z.array(JobId).min(1).max(LIMITS.bases)], `must be a job ID, or a list of up to ${LIMITS.bases}`)
    .optional()
    .describe(
      "An earlier job whose finished calls are reused, free, wherever they are unchanged. Of several, the first that has a call gives it",
    ),
  reuse: z
    .boolean()
    .optional()
    .describe(
      "True takes, free, every call that the tenant has already. False buys a new reading, which is the one reused from then on",
    ),
  project: ProjectName.optional().describe(
    "Names a thing that is made again and again, such as an episode. It implies `reuse`, and its own readings come first",
  ),
  savedSha256: Sha256.optional().describe(
    "In a project's quote: the hash of a file that you have kept. If this request made it, `sameJob` says so, even after erasure or expiry",
  ),
};

const isConfirmedOrNot = (request: { requestId: string; confirmExecution?: string }): boolean =>
  request.confirmExecution === undefined || request.confirmExecution === request.requestId;
const CONFIRMATION = {
  path: ["confirmExecution"],
  message: "must equal requestId to run the job; leave it out for a dry run",
};

export const SpeechRequest = z
  .strictObject({
    ...envelope,
    text: visibleText()
      .refine(isSpeakable, {
        message: "has only punctuation; write something to say",
        when: ({ issues }) => issues.length === 0,
      })
      .describe("Plain text, up to the voice's `maxChars`. `[pause 2s]` in it gives silence"),
    voiceId: label(200).describe("One of the voices in GET /v1/models"),
    format: AudioFormat.default("wav"),
    ...Manner.shape,
    retake: z.literal("suspect").optional().describe("Buy anew the readings that are suspect, and reuse the rest"),
  })
  .refine(isConfirmedOrNot, CONFIRMATION);

export const ProseCast = z.object({
  quotes: label(200).optional().describe("With `prose`: the voice for quoted speech"),
  characters: z
    .record(label(40), label(200))
    .refine((names) => Object.keys(names).length <= LIMITS.roles, `has more than ${LIMITS.roles} names`)
    .optional()
    .describe("With `prose`: from a name to the voice for the speech that its paragraph gives to that person"),
});
export type ProseCast = z.infer<typeof ProseCast>;

export const DialogueRequest = z
  .strictObject({
    ...envelope,
    script: visibleText().describe(
      `Turns of \`role: line\` or \`【role】line\`, in up to ${formatCount(LIMITS.scriptChars)} characters`,
    ),
    prose: z
      .boolean()
      .default(false)
      .describe(
        "Each line of the script is a paragraph, which the one role in voiceMapping reads just as it is written",
      ),
    ...ProseCast.shape,
    voiceMapping: z
      .record(label(200), label(200).nullable())
      .refine(
        (roles) => Object.keys(roles).length <= LIMITS.roles,
        `has more than ${LIMITS.roles} roles; leave out those that the script does not use`,
      )
      .describe("From role to voiceId; null skips a role"),
    format: AudioFormat.default("wav"),
    ...Manner.shape,
    ...Finishing.shape,
    gapSeconds: z.number().min(0).max(10).default(0.3).describe("The pause between turns"),
    retake: z
      .union([z.array(z.int().min(1)).max(LIMITS.turns), z.literal("suspect")], 'must be a list of turns, or "suspect"')
      .default([])
      .describe("Turns to buy anew although they could be reused, or `suspect` for the readings that are so marked"),
  })
  .refine(isConfirmedOrNot, CONFIRMATION)
  .superRefine(({ script, prose, ...cast }, context) => {
    for (const field of prose ? [] : ProseCast.keyof().options.filter((name) => cast[name]))
      context.addIssue({ code: "custom", path: [field], message: "is only for prose; a script has voiceMapping" });
    const message = lengthObjection(script, prose ? LIMITS.proseChars : LIMITS.scriptChars);
    if (message) context.addIssue({ code: "custom", path: ["script"], message, params: { reason: "too_long" } });
  });
export type DialogueRequest = z.output<typeof DialogueRequest>;

export const BookFormat = z.enum(["m4b", "mp3", "wav"]);
export type BookFormat = z.infer<typeof BookFormat>;

export const BookRequest = z
  .strictObject({
    ...envelope,
    title: label(LIMITS.tagChars),
    chapters: z
      .array(z.strictObject({ job: JobId.describe("A dialogue that has succeeded"), title: label(LIMITS.tagChars) }))
      .min(1)
      .max(LIMITS.bookChapters),
    format: BookFormat.default("m4b").describe("An MP3 is joined only from MP3s"),
    gapSeconds: z.number().min(0).max(10).default(1.5).describe("The pause between chapters"),
    tags: Finishing.shape.tags.describe("Written into an M4B or an MP3"),
    cover: Finishing.shape.cover.describe("A picture that is written into an M4B or an MP3"),
  })
  .refine(isConfirmedOrNot, CONFIRMATION);
export type BookRequest = z.output<typeof BookRequest>;

export const ImageFormat = z.enum(["png", "jpeg", "webp"]);
export type ImageFormat = z.infer<typeof ImageFormat>;

const outputEdge = z.int().min(16).max(LIMITS.outputEdge).optional();

export const ImageOutput = z
  .strictObject({
    width: outputEdge,
    height: outputEdge,
    format: ImageFormat.optional().describe("By default `jpeg` if there is a maxBytes"),
    maxBytes: z.int().min(1_000).optional().describe("The quality is lowered until the file is no larger"),
  })
  .refine(
    ({ width, height }) => (width === undefined) === (height === undefined),
    "must have both width and height, or neither",
  );
export type ImageOutput = z.infer<typeof ImageOutput>;

export const ImageRequest = z
  .strictObject({
    ...envelope,
    prompt: visibleText().describe("Up to the model's `maxPromptChars`"),
    model: label(200).optional().describe("One of the image models in GET /v1/models"),
    width: z
      .int()
      .min(1)
      .optional()
      .describe("With `height`, one of the model's `sizes`. By default, its `defaultSize`"),
    height: z.int().min(1).optional(),
    count: z.int().min(1).max(LIMITS.imagesPerJob).default(1),
    seed: z.int().min(0).optional(),
    title: visibleText(LIMITS.titleChars)
      .optional()
      .describe("Typeset over the picture by Onetake. It wraps, and a line break starts a new line"),
    references: z
      .array(z.union([FileId, JobId], "must be the ID of a file or of an image job"))
      .max(LIMITS.references)
      .default([])
      .describe("Pictures for the model to work from: IDs of files, or of earlier image jobs"),
    output: ImageOutput.optional().describe(
      "What Onetake makes of the bought picture. Changing it in a retake is free",
    ),
  })
  .refine(isConfirmedOrNot, CONFIRMATION)
  .refine(({ width, height }) => width === undefined || height !== undefined, {
    path: ["height"],
    message: "is required with width; send both or neither",
  })
  .refine(({ width, height }) => height === undefined || width !== undefined, {
    path: ["width"],
    message: "is required with height; send both or neither",
  });
export type ImageRequest = z.output<typeof ImageRequest>;

export const PublishTask = z.object({
  draftId: DraftId,
  platform: z.string(),
  summary: z.string(),
  task: z.discriminatedUnion("action", [
    z.object({ action: z.literal("publish"), approval: z.int(), baseUrl: z.string() }),
    z.object({ action: z.literal("edit"), title: z.string().optional() }),
  ]),
});
export type PublishTask = z.output<typeof PublishTask>;

/** Made by the routes of a draft, and never sent by a caller. */
export const PublishRequest = z.strictObject({ ...envelope, ...PublishTask.shape });
export type PublishRequest = z.output<typeof PublishRequest>;

export const CardTheme = z.enum(["paper", "night", "mint"]);
export type CardTheme = z.infer<typeof CardTheme>;

const cardEdge = z.int().min(LIMITS.cardEdge.least).max(LIMITS.cardEdge.most);

export const CardsRequest = z
  .strictObject({
    ...envelope,
    text: visibleText(LIMITS.cardsChars).describe("Markdown. Its title makes the cover, and `---` begins a new page"),
    width: cardEdge.default(1_080),
    height: cardEdge.default(1_440),
    theme: CardTheme.default("paper"),
    footer: label(LIMITS.titleChars).optional().describe("A short line at the foot of each card"),
    background: z
      .strictObject({
        prompt: visibleText().optional(),
        model: label(200).optional(),
        file: z.union([FileId, JobId], "must be the ID of a file or of an image job").optional(),
      })
      .refine(
        ({ prompt, model, file }) => (file ? !(prompt ?? model) : prompt),
        "must have a prompt, or else only a file",
      )
      .optional()
      .describe(
        "A prompt's picture is bought once, and then reused unless `reuse` is false. Without one, the cards are free",
      ),
  })
  .refine(isConfirmedOrNot, CONFIRMATION);
export type CardsRequest = z.output<typeof CardsRequest>;

/** Each kind of job, with the body that submits it. `packages/kinds` must then have a folder for it. */
export const JOB_REQUESTS = {
  speech: SpeechRequest,
  dialogue: DialogueRequest,
  book: BookRequest,
  image: ImageRequest,
  cards: CardsRequest,
  publish: PublishRequest,
} as const;

export type JobKind = keyof typeof JOB_REQUESTS;
export const JobKind = z.enum(Object.keys(JOB_REQUESTS) as JobKind[]);

/** The kinds that a caller submits as they are. */
export const SubmittedKind = JobKind.exclude(["publish"]);
export type SubmittedKind = z.infer<typeof SubmittedKind>;

/** The kinds that an agent has a tool for. */
export const ToolKind = SubmittedKind.exclude(["book"]);
export type ToolKind = z.infer<typeof ToolKind>;

export const forEachKind = <T>(make: (kind: JobKind) => T): Record<JobKind, T> =>
  Object.fromEntries(JobKind.options.map((kind) => [kind, make(kind)])) as Record<JobKind, T>;

export type RequestOf<K extends JobKind> = z.output<(typeof JOB_REQUESTS)[K]>;
export type JobRequest = { [K in JobKind]: { kind: K } & RequestOf<K> }[JobKind];

/** A request as it is sent, with its defaults left out. */
export type JobRequestInput = { [K in SubmittedKind]: { kind: K } & z.input<(typeof JOB_REQUESTS)[K]> }[SubmittedKind];

/** The items are checked one by one, so that a bad one refuses only itself. */
export const BatchRequest = z.strictObject({
  jobs: z
    .array(z.unknown())
    .min(1)
    .max(LIMITS.batchJobs)
    .describe("Each is the body of a single job, with its `kind` added"),
});

const revision = z
  .int()
  .min(0)
  .optional()
  .describe("The receipt's revision when this was decided. If the job has changed since, nothing is done");

/** The body of `cancel`, `retry` and `redeliver`, which may be left out. */
export const ActionRequest = z.strictObject({ revision });

export const RecoverRequest = z.strictObject({
  revision,
  action: z
    .enum(["check", "resend", "abandon"])
    .default("check")
    .describe("`check` looks for the result and never generates; `resend` may pay twice; `abandon` gives up"),
  confirmExecution: z.string().optional().describe("The job's requestId. Needed for `resend`"),
  charged: z
    .boolean()
    .optional()
    .describe("For the admin, with `resend` or `abandon`: false if the doubtful attempt was not billed"),
  writeOff: z
    .boolean()
    .optional()
    .describe("For the admin, with `resend` or `abandon`: true if the tenant is not to pay for the doubtful attempt"),
});
export type RecoverRequest = z.output<typeof RecoverRequest>;
