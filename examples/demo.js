// Makes a voice line and a titled cover on a throwaway Onetake, and learns of each by a signed webhook.
// Then an agent takes a topic to a published episode. Run it with `npm run demo`.
import { EventEmitter, once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { execaNode } from "execa";
import { Webhook } from "standardwebhooks";
import { makeEpisode } from "./demo-agent.js";

const WEBHOOK_TIMEOUT_MS = 60_000;

const scratch = await mkdtemp(join(tmpdir(), "onetake-demo-"));
const dataDir = join(scratch, "data");
const verifiedEvents = new EventEmitter();

const NEWS = `<rss version="2.0"><channel><title>Coast news</title><item>
  <title>The last lighthouse keeper retires</title><link>https://example.com/keeper</link>
  <description>After forty years of climbing the stairs, she hands the lamp to a machine.</description>
</item></channel></rss>`;

const receiver = createServer((request, response) =>
  request.url === "/news.xml" ? response.end(NEWS) : receiveWebhook(request, response),
);
await once(receiver.listen(0, "127.0.0.1"), "listening");
const onetake = await startOnetake();
try {
  await make("speech", {
    requestId: "voice-line",
    voiceId: "narrator",
    text: "Episode one. It was raining, and the old bookshop was still open.",
    format: "mp3",
  });
  await make("image", {
    requestId: "cover",
    prompt: "An old bookshop on a rainy night",
    title: "第一集\nThe Old Bookshop",
  });
  const approve = (id) => callApi("POST", `/v1/admin/drafts/${id}/approve`, {}, onetake.adminKey);
  await makeEpisode({ ...onetake, approve });
  await writeFile(join(scratch, "feed.xml"), (await fetchOk(`${onetake.url}/feeds/show.xml`)).body);
} finally {
  await onetake.stop();
  receiver.close();
  await rm(dataDir, { recursive: true });
}
console.log(`\nThe voice line, the cover and the podcast's feed are in ${scratch}`);

/** Submits a job, waits for its webhook and saves its file. */
async function make(kind, request) {
  const { requestId } = request;
  // Listen before submitting: a quick job's webhook can outrun the answer to its submission.
  const [[event]] = await Promise.all([
    once(verifiedEvents, requestId, { signal: AbortSignal.timeout(WEBHOOK_TIMEOUT_MS) }),
    callApi("POST", `/v1/jobs/${kind}`, {
      ...request,
      confirmExecution: requestId, // Left out, the answer is a quote and nothing runs.
      webhookUrl: `http://127.0.0.1:${receiver.address().port}/`,
    }),
  ]);
  const { id, error, outputs } = event.data;
  console.log(`${requestId}: verified ${event.type} for ${id}`);
  if (error) throw new Error(error.message);

  const [{ url }] = outputs;
  const path = join(scratch, requestId + extname(url));
  await writeFile(path, (await fetchOk(url)).body);
  console.log(`${requestId}: saved ${path}`);
}

/** The signature covers the body's exact bytes, so verify those and not parsed JSON. */
async function receiveWebhook(request, response) {
  try {
    const { secret } = await callApi("GET", "/v1/webhooks/secret");
    const event = new Webhook(secret).verify(await buffer(request), request.headers);
    response.writeHead(204).end();
    verifiedEvents.emit(event.data.requestId, event);
  } catch (error) {
    console.error(`Refused a webhook: ${error.message}`);
    response.writeHead(400).end();
  }
}

async function callApi(method, path, body, key = onetake.key) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const response = await fetchOk(onetake.url + path, { method, headers, body: JSON.stringify(body) });
  return response.json();
}

async function fetchOk(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response;
}

/** Runs `onetake up` in the scratch folder with a bare environment, so that none of your own settings reach it. */
async function startOnetake() {
  const command = new URL("../dist/onetake.js", import.meta.url);
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, PORT: "0", ONETAKE_DATA_DIR: dataDir };
  const options = { cwd: scratch, env, extendEnv: false, ipc: false, stderr: "inherit" };
  await execaNode(command, ["init", "podcast"], options);
  const catalogue = join(scratch, "onetake.yaml");
  const source = `news: { url: "http://127.0.0.1:${receiver.address().port}/news.xml" }`;
  await writeFile(catalogue, (await readFile(catalogue, "utf8")).replace(/# news: .*/, source));

  const up = execaNode(command, ["up"], options);
  for await (const line of createInterface({ input: up.stdout })) {
    const url = /^Onetake is up at (\S+)/.exec(line)?.[1];
    if (!url) continue;
    console.log(line);
    const readKey = async (name) => (await readFile(join(dataDir, name), "utf8")).trim();
    const stop = async () => {
      up.kill();
      await up;
    };
    return { url, key: await readKey("caller-key"), adminKey: await readKey("admin-key"), stop };
  }
  throw new Error("Onetake did not start, for the reason above.");
}
