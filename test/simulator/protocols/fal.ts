import { z } from "zod";
import type { Account } from "../account.ts";
import type { Fault } from "../faults.ts";
import { BUSY_PAGE, type Call, field, firstIssue, json, newId, type Protocol, type Reply } from "../protocol.ts";

const BANANA_SIZES = {
  "1:1": [1024, 1024],
  "3:2": [1248, 832],
  "2:3": [832, 1248],
  "4:3": [1184, 864],
  "3:4": [864, 1184],
  "16:9": [1344, 768],
  "9:16": [768, 1344],
  "21:9": [1536, 672],
};
const ENDPOINTS = ["flux/dev", "nano-banana", "nano-banana/edit"];

const Input = z.object({
  prompt: z.string(),
  image_size: z.object({ width: z.int(), height: z.int() }).default({ width: 1024, height: 768 }),
  aspect_ratio: z.enum(Object.keys(BANANA_SIZES)).default("1:1"),
  num_images: z.int().min(1).max(4).default(1),
  image_urls: z.array(z.string()).optional(),
});

interface Request {
  isDone: boolean;
  error_type?: string;
  result: Reply;
}

const refuse = (status: number, detail: string, error_type?: string) => json({ detail, error_type }, status);
const invalid = (type: string, msg: string, status = 422) =>
  json({ detail: [{ loc: ["body", "prompt"], msg, type }] }, status);
const runnerFault = (status: number, error_type: string) => ({
  error_type,
  result: refuse(status, "The runner failed.", error_type),
});

const BAD_ENDS: Partial<Record<Fault, Omit<Request, "isDone">>> = {
  // Only the result says so. The status is COMPLETED, with no error.
  content_refused: { result: invalid("content_policy_violation", "The content was flagged by a content checker.") },
  task_failed: { result: invalid("downstream_service_error", "Downstream service error", 500) },
  task_aborted: runnerFault(504, "startup_timeout"),
};

async function run(account: Account, { param, body, fault }: Call) {
  // The queue knows only the app, so a wrong path under it is accepted, and fails when it runs.
  if (!ENDPOINTS.includes(param)) return { result: refuse(404, `Path ${param.replace(/^[^/]*/, "")} not found`) };
  const { data, error } = Input.safeParse(body);
  if (error) return { result: invalid("value_error", firstIssue(error).message) };
  // Each model passes over the field that it lacks.
  const [width, height] = BANANA_SIZES[data.aspect_ratio];
  const size = param.startsWith("flux") ? data.image_size : { width, height };
  const wanted = { ...size, format: "jpeg", count: data.num_images, references: data.image_urls } as const;
  const images = (await account.draw(data.prompt, wanted, fault)).map((image) => ({
    url: account.publish(data.prompt, image, "image/jpeg"),
  }));
  return { result: json({ images, seed: 1, has_nsfw_concepts: images.map(() => false) }) };
}

async function submit(account: Account, requests: Map<string, Request>, call: Call) {
  const request_id = newId();
  const request = { isDone: false, ...((call.fault && BAD_ENDS[call.fault]) ?? (await run(account, call))) };
  requests.set(request_id, request);
  void account.finishTask().then(() => (request.isDone = true));
  const response_url = `${account.url}/fal-ai/${call.param.split("/")[0]}/requests/${request_id}`;
  return json({
    status: "IN_QUEUE",
    request_id,
    queue_position: 0,
    response_url,
    status_url: `${response_url}/status`,
  });
}

export const fal: Protocol = {
  imageModel: { model: "fal-ai/flux/dev", pricePerImage: 0.025 },
  taskFaults: ["task_failed", "task_aborted"],
  refusals: {
    rate_limit: refuse(429, "Too many requests"),
    bad_key: refuse(401, "No user found for Key ID and Secret"),
    no_credit: refuse(403, "User is locked. Reason: Exhausted balance."),
    bad_request: invalid("missing", "Field required"),
    overloaded: BUSY_PAGE,
  },
  brokeOff: refuse(500, "Internal Server Error"),
  open(account) {
    const requests = new Map<string, Request>();
    const NOT_FOUND = json({ status: "NOT_FOUND" }, 404);
    function status({ param: request_id }: Call) {
      const { isDone, error_type } = requests.get(request_id) ?? {};
      if (isDone === undefined) return NOT_FOUND;
      return isDone
        ? json({ status: "COMPLETED", request_id, error: error_type && "The runner failed.", error_type })
        : json({ status: "IN_PROGRESS", request_id }, 202);
    }
    return {
      accepts: (headers) => headers.authorization === `Key ${account.key}`,
      routes: [
        {
          method: "POST",
          path: /^\/fal-ai\/((?:flux|nano-banana)(?:\/.+)?)$/,
          step: "generate",
          text: ({ body }) => field(body, "prompt"),
          answer: (call) => submit(account, requests, call),
        },
        { method: "GET", path: /^\/fal-ai\/[^/]+\/requests\/([^/]+)\/status$/, step: "poll", answer: status },
        {
          method: "GET",
          path: /^\/fal-ai\/[^/]+\/requests\/([^/]+)$/,
          answer: ({ param }) => requests.get(param)?.result ?? NOT_FOUND,
        },
      ],
    };
  },
};
