import { z } from "zod";
import type { Account } from "../account.ts";
import type { Fault } from "../faults.ts";
import { BUSY_PAGE, type Call, field, firstIssue, json, newId, type Protocol, type Reply } from "../protocol.ts";

const Input = z.object({
  prompt: z.string(),
  image_size: z.object({ width: z.int(), height: z.int() }).default({ width: 1024, height: 768 }),
  num_images: z.int().min(1).max(4).default(1),
  image_urls: z.array(z.string()).optional(),
});

interface Request {
  isDone: boolean;
  error_type?: string;
  result: Reply;
}

const refuse = (status: number, detail: string, error_type?: string) => json({ detail, error_type }, status);
const invalid = (type: string, msg: string) => json({ detail: [{ loc: ["body", "prompt"], msg, type }] }, 422);
const runnerFault = (status: number, error_type: string) => ({
  error_type,
  result: refuse(status, "The runner failed.", error_type),
});

const BAD_ENDS: Partial<Record<Fault, Omit<Request, "isDone">>> = {
  // Only the result says so. The status is COMPLETED, with no error.
  content_refused: { result: invalid("content_policy_violation", "The content was flagged by a content checker.") },
  task_failed: runnerFault(503, "runner_disconnected"),
  task_aborted: runnerFault(504, "startup_timeout"),
};

async function run(account: Account, { body, fault }: Call) {
  const { data, error } = Input.safeParse(body);
  if (error) return { result: invalid("value_error", firstIssue(error).message) };
  const wanted = { ...data.image_size, format: "jpeg", count: data.num_images, references: data.image_urls } as const;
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
  const response_url = `${account.url}/fal-ai/flux/requests/${request_id}`;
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
          path: /^\/fal-ai\/flux\/dev$/,
          step: "generate",
          text: ({ body }) => field(body, "prompt"),
          answer: (call) => submit(account, requests, call),
        },
        { method: "GET", path: /^\/fal-ai\/flux\/requests\/([^/]+)\/status$/, step: "poll", answer: status },
        {
          method: "GET",
          path: /^\/fal-ai\/flux\/requests\/([^/]+)$/,
          answer: ({ param }) => requests.get(param)?.result ?? NOT_FOUND,
        },
      ],
    };
  },
};
