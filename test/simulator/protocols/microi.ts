import { z } from "zod";
import type { Account } from "../account.ts";
import type { Fault } from "../faults.ts";
import { BUSY_PAGE, type Call, field, firstIssue, json, newId, page, type Protocol } from "../protocol.ts";
import { Tokens } from "./microi-tokens.ts";
import { Edge, Ratio, RATIOS } from "./minimax.ts";

const OS_CLIENT = "simulator";

const Submit = z
  .object({
    RequestId: z
      .string()
      .trim()
      .regex(/^[A-Za-z0-9.:_-]{8,160}$/),
    Prompt: z
      .string()
      .transform((prompt) => prompt.replace(/[\s\p{Cc}]+/gu, " ").trim())
      .refine((prompt) => prompt.length >= 1 && prompt.length <= 1_500, "must be 1 to 1500 UTF-16 units"),
    Model: z
      .string()
      .regex(/^[A-Za-z0-9][\w.:/-]{0,119}$/)
      .default("image-01"),
    AspectRatio: Ratio.default("1:1"),
    Width: Edge.optional(),
    Height: Edge.optional(),
    Count: z
      .int()
      .min(0)
      .max(4)
      .default(1)
      .transform((count) => count || 1),
    Seed: z.int().optional(),
    Operation: z.enum(["text-to-image", "image-to-image"]).default("text-to-image"),
    ReferenceImages: z
      .array(z.object({ FileName: z.string(), DataUrl: z.string() }))
      .max(4)
      .optional(),
  })
  .refine(({ Operation, ReferenceImages }) => !ReferenceImages || Operation !== "text-to-image", "takes no references")
  .refine(({ Width, Height }) => !Width === !Height, "Width and Height go together");

type State = { Status: string } & Record<string, unknown>;

interface Task {
  id: string;
  prompt: string;
  fingerprint: string;
  state: State;
  /** What the recover route turns the state into. */
  recovered?: State;
}

const failed = (UpstreamCode: number): State => ({
  Status: "Failed",
  UpstreamCode,
  UpstreamHttpStatus: 200,
  CanRecoverResult: false,
});

/** MiniMax's refusals reach the caller as a failed task, which then replays as failed. */
const UNBILLED_ENDS: Partial<Record<Fault, State>> = {
  no_credit: failed(1008),
  content_refused: failed(1026),
  internal_error: failed(1024),
  task_aborted: { Status: "Canceled" },
};

const envelope = (Code: number, Data: object | null, Msg: string) => json({ Code, Data, Msg });

function report({ id, state }: Pick<Task, "id" | "state">) {
  const data = { TaskId: id, ...state, StatusSource: "MicroiBackgroundTask", Replayed: true };
  if (["Pending", "Running"].includes(state.Status)) return envelope(2, { ...data, PollAfterMs: 1_500 }, "图片生成中");
  return state.Status === "Succeeded" ? envelope(1, data, "图片生成成功") : envelope(0, data, "图片任务未完成");
}

async function run(account: Account, task: Task, order: z.output<typeof Submit>, fault?: Fault): Promise<State> {
  const [width, height] = RATIOS[order.AspectRatio];
  const wanted = {
    width: order.Width ?? width,
    height: order.Height ?? height,
    format: "jpeg",
    count: order.Count,
    references: order.ReferenceImages?.map(({ DataUrl }) => DataUrl),
  } as const;
  const images = await account.draw(task.prompt, wanted, fault);
  if (images.length === 0) return failed(1027);
  const Images = images.map((image) => {
    const FileUrl = account.publish(task.prompt, image, "image/jpeg");
    const FilePath = FileUrl.slice(account.url.length);
    return {
      FileName: FilePath.split("/").at(-1),
      FileUrl,
      FilePath,
      ContentType: "image/jpeg",
      FileSize: image.length,
    };
  });
  const succeeded = { Status: "Succeeded", Model: order.Model, Images };
  if (fault === "task_failed") return { Status: "Failed", CanRecoverResult: false };
  if (fault === "task_uncertain") return { Status: "Uncertain", CanRecoverResult: false };
  if (fault !== "task_recoverable") return succeeded;
  task.recovered = succeeded;
  return { Status: "Failed", CanRecoverResult: true };
}

class Tasks {
  readonly #byRequestId = new Map<string, Task>();
  readonly #byId = new Map<string, Task>();

  constructor(readonly account: Account) {}

  find = ({ query }: Call) => this.#byId.get(query.get("taskId") ?? "");

  async submit({ body, fault }: Call) {
    const { data, error } = Submit.safeParse(body);
    if (error) return envelope(0, null, `参数错误：${firstIssue(error).message}`);
    const fingerprint = JSON.stringify(data);
    const known = this.#byRequestId.get(data.RequestId);
    if (known) return report(known.fingerprint === fingerprint ? known : { ...known, state: { Status: "Conflict" } });

    const task: Task = {
      id: newId(),
      prompt: String(field(body, "Prompt")),
      fingerprint,
      state: { Status: "Running" },
    };
    this.#byRequestId.set(data.RequestId, task);
    this.#byId.set(task.id, task);
    const end = (fault && UNBILLED_ENDS[fault]) ?? (await run(this.account, task, data, fault));
    void this.account.finishTask().then(() => (task.state = end));
    return report({ ...task, state: { Status: "Pending" } });
  }

  query(call: Call) {
    const id = call.query.get("taskId") ?? "";
    if (!/^[0-9a-f]{32}$/i.test(id)) return envelope(0, null, "任务编号无效");
    if (call.fault === "internal_error") return report({ id, state: { Status: "Unavailable" } });
    return report(this.find(call) ?? { id, state: { Status: "NotFound" } });
  }

  recover(call: Call) {
    const task = this.find(call);
    if (!task?.recovered || !task.state.CanRecoverResult) return envelope(0, null, "没有可恢复的结果");
    task.state = task.recovered;
    return report(task);
  }
}

export const microi: Protocol = {
  provider: { osClient: OS_CLIENT },
  imageModel: { model: "image-01", pricePerImage: 0.0035 },
  taskFaults: ["task_failed", "task_aborted", "task_uncertain", "task_recoverable"],
  refusals: {
    // Microi documents no rate limit of its own, so this one is a proxy's.
    rate_limit: page(429, "429 Too Many Requests"),
    bad_key: envelope(1001, null, "登录身份已过期"),
    bad_request: envelope(0, null, "参数错误"),
    overloaded: BUSY_PAGE,
  },
  open(account) {
    const tokens = new Tokens(account.key, account.options.tokenMs ?? 10_000);
    const tasks = new Tasks(account);
    const polling = { step: "poll", text: (call: Call) => tasks.find(call)?.prompt } as const;
    return {
      accepts: ({ osclient, authorization = "" }) =>
        osclient === OS_CLIENT && tokens.use(/^Bearer (.+)$/.exec(authorization)?.[1] ?? ""),
      replyHeaders: () => ({ authorization: tokens.newest }),
      routes: [
        {
          method: "POST",
          path: /^\/api\/Ai\/GenerateMiniMaxImage$/,
          step: "generate",
          text: ({ body }) => field(body, "Prompt"),
          answer: (call) => tasks.submit(call),
        },
        { ...polling, method: "GET", path: /^\/api\/Ai\/GetMiniMaxImageTask$/, answer: (call) => tasks.query(call) },
        {
          ...polling,
          method: "POST",
          path: /^\/api\/Ai\/RecoverMiniMaxImageTask$/,
          answer: (call) => tasks.recover(call),
        },
      ],
    };
  },
};
