/** ComfyUI 0.3.64, with a few nodes that need no model. `Draw` and `Speak` stand for the rest. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import sharp from "sharp";
import type { Account } from "../account.ts";
import type { Fault } from "../faults.ts";
import { BUSY_PAGE, bytes, characters, field, hasBearer, json, newId, page, type Protocol } from "../protocol.ts";

type Graph = Record<string, { class_type: string; inputs: Record<string, string | number> }>;

const NODES = [
  "Draw",
  "Speak",
  "LoadImage",
  "LoadAudio",
  "CheckpointLoaderSimple",
  "PreviewImage",
  "SaveImage",
  "SaveAudio",
];
const SERVER_PATH = "/home/artist/ComfyUI";

const refuse = (type: string, message: string, node_errors = {}) =>
  json({ error: { type, message, details: "", extra_info: {} }, node_errors }, 400);

function refusalOf(graph: Graph) {
  for (const [id, { class_type, inputs }] of Object.entries(graph)) {
    if (!NODES.includes(class_type))
      return refuse("invalid_prompt", `Cannot execute because node ${class_type} does not exist.`);
    if (class_type !== "CheckpointLoaderSimple") continue;
    const details = `ckpt_name: '${inputs.ckpt_name}' not in ['${SERVER_PATH}/private.safetensors']`;
    const errors = [
      { type: "value_not_in_list", message: "Value not in list", details, extra_info: { input_name: "ckpt_name" } },
    ];
    return refuse("prompt_outputs_failed_validation", "Prompt outputs failed validation", {
      [id]: { errors, class_type },
    });
  }
}

const nodeOf = (graph: Graph, type: string) =>
  Object.entries(graph ?? {}).find(([, { class_type }]) => class_type === type);
const textOf = (graph: Graph) => String((nodeOf(graph, "Draw") ?? nodeOf(graph, "Speak"))?.[1].inputs.text);

const ending = (event: string, data = {}, outputs = {}) => {
  const isDone = event === "execution_success";
  const messages = [
    ["execution_start", {}],
    [event, data],
  ];
  return { outputs, status: { status_str: isDone ? "success" : "error", completed: isDone, messages } };
};

const FAILED = ending("execution_error", {
  node_id: "1",
  node_type: "Draw",
  exception_type: "OSError",
  exception_message: `cannot open ${SERVER_PATH}/input/a.png`,
  traceback: [`File "${SERVER_PATH}/execution.py"`],
});

function open(account: Account) {
  const [files, uploads] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
  const [queue, history] = [new Set<string[]>(), new Map<string, object>()];
  /** The outputs of each graph that has run, which an equal graph gets at once. */
  const cache = new Map<string, object>();

  const save = (content: Buffer, extension: string, type = "output") => {
    const filename = `${newId()}_00001_.${extension}`;
    files.set(filename, content);
    return { filename, subfolder: "", type };
  };

  async function outputsOf(graph: Graph, fault?: Fault) {
    const [text, saver] = [textOf(graph), nodeOf(graph, "SaveImage") ?? nodeOf(graph, "SaveAudio")];
    const loaded = nodeOf(graph, "LoadImage")?.[1].inputs.image ?? nodeOf(graph, "LoadAudio")?.[1].inputs.audio;
    const references = loaded ? [uploads.get(String(loaded))] : [];
    if (nodeOf(graph, "Speak")) {
      Object.assign(account, { references }).bill(text, characters(text));
      const { audio } = await account.speak(text, { format: "mp3", sampleRate: 24_000 }, fault);
      return { [saver[0]]: { audio: [save(Buffer.concat([id3Of(JSON.stringify(graph)), audio]), "mp3")] } };
    }
    const { width, height, batch_size: count = 1 } = nodeOf(graph, "Draw")[1].inputs;
    const pictures = await account.draw(text, { width, height, count, format: "png", references }, fault);
    const withGraph = (picture: Buffer) =>
      sharp(picture)
        .withXmp(`<graph>${JSON.stringify(graph)}</graph>`)
        .toBuffer();
    const images = (await Promise.all(pictures.map(withGraph))).map((picture) => save(picture, "png"));
    return { 0: { images: [save(Buffer.from("A preview"), "png", "temp")] }, ...(saver && { [saver[0]]: { images } }) };
  }

  async function submit({ body: { prompt: graph, prompt_id = newId() }, fault }) {
    const refusal = refusalOf(graph);
    if (refusal) return refusal;
    const key = JSON.stringify(graph);
    let entry = { task_failed: FAILED, task_aborted: ending("execution_interrupted") }[fault];
    if (!entry) {
      if (!cache.has(key)) cache.set(key, await outputsOf(graph, fault));
      entry = ending("execution_success", {}, cache.get(key));
    }
    // A repeated ID is queued again.
    const item = [queue.size, prompt_id, graph, {}, []];
    queue.add(item);
    void account.finishTask().then(() => queue.delete(item) && history.set(prompt_id, entry));
    return json({ prompt_id, number: item[0], node_errors: {} });
  }

  function upload({ body: { image } }) {
    // The real server renames only other bytes under a used name. This does so always, so that a client must read the reply.
    const name = `${createHash("sha256").update(image).digest("hex")} (1)`;
    uploads.set(name, image);
    return json({ name, subfolder: "", type: "input" });
  }

  return {
    accepts: (headers) => hasBearer(headers, account.key),
    /** Its queue, its history and its cache are in memory. */
    restart: () => [queue, history, cache].forEach((each) => each.clear()),
    routes: [
      {
        method: "POST",
        path: /^\/prompt$/,
        step: "generate",
        text: ({ body }) => textOf(field(body, "prompt")),
        answer: submit,
      },
      { method: "POST", path: /^\/upload\/image$/, answer: upload },
      {
        method: "GET",
        path: /^\/queue$/,
        step: "poll",
        answer: () => json({ queue_running: [...queue].slice(0, 1), queue_pending: [...queue].slice(1) }),
      },
      {
        method: "GET",
        path: /^\/history\/(.+)$/,
        answer: ({ param }) => json(history.has(param) ? { [param]: history.get(param) } : {}),
      },
      {
        method: "GET",
        path: /^\/view$/,
        step: "download",
        answer: ({ query }) =>
          files.has(query.get("filename"))
            ? bytes(files.get(query.get("filename")), "application/octet-stream")
            : page(404, "Not Found"),
      },
    ],
  };
}

/** An ID3v2.4 tag with one comment, short enough for its sizes to fit seven bits twice. */
function id3Of(text: string) {
  const sizeOf = ({ length }: Buffer) => Buffer.from([0, 0, length >> 7, length & 127]);
  const content = Buffer.from(`\x03prompt\0${text}`);
  const frame = Buffer.concat([Buffer.from("TXXX"), sizeOf(content), Buffer.alloc(2), content]);
  return Buffer.concat([Buffer.from("ID3\x04\0\0"), sizeOf(frame), frame]);
}

const workflow = (name: string) => ({ workflow: join(import.meta.dirname, `../workflows/${name}.json`) });

export const comfyui: Protocol = {
  voice: { voice: "any", pricePerMillionChars: 10, options: workflow("speak") },
  imageModel: { model: "any", pricePerImage: 0.01, options: workflow("draw") },
  taskFaults: ["task_failed", "task_aborted"],
  // It has no keys and no limits. These are from a proxy before it.
  refusals: {
    rate_limit: page(429, "Too Many Requests"),
    bad_key: page(401, "Unauthorized"),
    overloaded: BUSY_PAGE,
    bad_request: refuse("no_prompt", "No prompt provided"),
  },
  brokeOff: page(500, "Internal Server Error"),
  open,
};
