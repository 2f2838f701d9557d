import { z } from "zod";
import type { Account } from "../account.ts";
import type { Fault } from "../faults.ts";
import { type Call, field, firstIssue, hasBearer, json, newId, type Protocol } from "../protocol.ts";

const MODEL = "black-forest-labs/flux-schnell";
const PAGE_SIZE = 100;
const SIZES = {
  "1:1": [1024, 1024],
  "16:9": [1344, 768],
  "21:9": [1536, 640],
  "3:2": [1216, 832],
  "2:3": [832, 1216],
  "4:5": [896, 1088],
  "5:4": [1088, 896],
  "3:4": [896, 1152],
  "4:3": [1152, 896],
  "9:16": [768, 1344],
  "9:21": [640, 1536],
} as const;

/** The model has no width or height, and like any on Replicate it ignores the inputs that it does not know. */
const Create = z.object({
  input: z.object({
    prompt: z.string(),
    aspect_ratio: z.enum(Object.keys(SIZES) as (keyof typeof SIZES)[]).default("1:1"),
    num_outputs: z.int().min(1).max(4).default(1),
    num_inference_steps: z.int().min(1).max(4).optional(),
    seed: z.int().optional(),
    image: z.url().optional(),
    output_format: z.enum(["webp", "jpg", "png"]).default("webp"),
    output_quality: z.int().min(0).max(100).optional(),
    megapixels: z.enum(["1", "0.25"]).default("1"),
  }),
});

type Prediction = { id: string; status: string; input: unknown; created_at: string } & Record<string, unknown>;

const FLAGGED = { status: "failed", error: "All generated images contained NSFW content. Try a different prompt." };
/** None of these is billed on a public model. */
const BAD_ENDS: Partial<Record<Fault, object>> = {
  content_refused: FLAGGED,
  task_failed: { status: "failed", error: "CUDA out of memory." },
  task_aborted: { status: "aborted" },
};

const refuse = (status: number, title: string, detail: string, fields = {}, headers = {}) =>
  json({ title, detail, status, ...fields }, status, { "content-type": "application/problem+json", ...headers });
const NOT_FOUND = refuse(404, "Not found", "The requested resource could not be found.");
const invalid = (name: string, description: string) =>
  refuse(422, "Input validation failed", description, {
    invalid_fields: [{ type: "invalid", field: name, description }],
  });

async function run(account: Account, input: z.output<typeof Create>["input"], fault?: Fault) {
  const [width, height] = SIZES[input.aspect_ratio];
  const scale = Math.sqrt(Number(input.megapixels));
  const format = input.output_format === "jpg" ? "jpeg" : input.output_format;
  const references = input.image && [account.files.get(input.image.split("/").at(-1)!)!.reply.body];
  const wanted = { width: width * scale, height: height * scale, format, count: input.num_outputs, references };
  const images = await account.draw(input.prompt, wanted, fault);
  if (images.length === 0) return FLAGGED;
  return {
    status: "succeeded",
    output: images.map((image) => account.publish(input.prompt, image, `image/${format}`)),
  };
}

async function create(account: Account, predictions: Map<string, Prediction>, { param, body, fault }: Call) {
  if (param && param !== MODEL) return NOT_FOUND;
  if (!param && !new RegExp(`^(${MODEL}|(${MODEL}:)?[0-9a-f]{64})$`).test(String(field(body, "version")))) {
    return refuse(422, "Invalid version or not permitted", "The specified version does not exist.");
  }
  const { data, error } = Create.safeParse(body);
  if (error) return invalid(firstIssue(error).name, firstIssue(error).message);

  const id = newId();
  const url = `${account.provider.baseUrl}/predictions/${id}`;
  const prediction: Prediction = {
    id,
    model: MODEL,
    version: /[0-9a-f]{64}$/.exec(String(field(body, "version")))?.[0] ?? "hidden",
    status: "starting",
    input: field(body, "input"),
    output: null,
    error: null,
    logs: "",
    data_removed: false,
    source: "api",
    created_at: new Date().toISOString(),
    urls: { get: url, cancel: `${url}/cancel` },
  };
  predictions.set(id, prediction);
  const reply = json(prediction, 201);
  const end = (fault && BAD_ENDS[fault]) ?? (await run(account, data.input, fault));
  prediction.status = "processing";
  void account.finishTask().then(() => Object.assign(prediction, end, { completed_at: new Date().toISOString() }));
  return reply;
}

function list(account: Account, predictions: Map<string, Prediction>, { query }: Call) {
  const after = Date.parse(query.get("created_after") ?? "1970");
  const before = Date.parse(query.get("created_before") ?? "9999");
  if (Number.isNaN(after + before)) return refuse(400, "Bad request", "Dates must be in ISO 8601.");
  const found = [...predictions.values()]
    .filter(({ created_at }) => Date.parse(created_at) >= after && Date.parse(created_at) < before)
    .reverse();
  const start = found.findIndex(({ id }) => id === query.get("cursor")) + 1;
  const results = found.slice(start, start + PAGE_SIZE);
  query.set("cursor", results.at(-1)?.id ?? "");
  const next = found.length > start + PAGE_SIZE ? `${account.provider.baseUrl}/predictions?${query}` : null;
  return json({ next, previous: null, results });
}

export const replicate: Protocol = {
  basePath: "/v1",
  imageModel: { model: MODEL, pricePerImage: 0.003 },
  taskFaults: ["task_failed", "task_aborted"],
  refusals: {
    rate_limit: refuse(429, "Too many requests", "Request was throttled.", { retry_after: 1 }, { "retry-after": "1" }),
    bad_key: refuse(401, "Unauthenticated", "You did not pass a valid authentication token."),
    no_credit: refuse(402, "Insufficient credit", "You have insufficient credit to run this model."),
    bad_request: invalid("input.prompt", "prompt is required"),
    overloaded: refuse(
      503,
      "Service unavailable",
      "The service is temporarily unavailable.",
      {},
      { "retry-after": "1" },
    ),
  },
  brokeOff: refuse(500, "Internal server error", "An internal error occurred."),
  open(account) {
    const predictions = new Map<string, Prediction>();
    return {
      accepts: (headers) => hasBearer(headers, account.key),
      routes: [
        {
          method: "POST",
          path: /^\/v1\/files$/,
          answer: ({ body }) =>
            json({ id: newId(), urls: { get: account.publish("", field(body, "content"), "image/png") } }, 201),
        },
        {
          method: "POST",
          path: /^\/v1(?:\/models\/([^/]+\/[^/]+))?\/predictions$/,
          step: "generate",
          text: ({ body }) => field(field(body, "input"), "prompt"),
          answer: (call) => create(account, predictions, call),
        },
        {
          method: "GET",
          path: /^\/v1\/predictions\/([^/]+)$/,
          step: "poll",
          text: ({ param }) => field(predictions.get(param)?.input, "prompt"),
          answer: ({ param }) => (predictions.has(param) ? json(predictions.get(param)) : NOT_FOUND),
        },
        {
          method: "GET",
          path: /^\/v1\/models\/([^/]+\/[^/]+)$/,
          answer: ({ param }) => (param === MODEL ? json({ visibility: "public" }) : NOT_FOUND),
        },
        {
          method: "GET",
          path: /^\/v1\/predictions$/,
          step: "poll",
          answer: (call) => list(account, predictions, call),
        },
      ],
    };
  },
};
