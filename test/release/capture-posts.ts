/**
 * Has a release store publishing jobs that are still open, for `e2e/released-posts.test.ts`:
 *   node scripts/run.js test/release/capture-posts.ts RELEASE/dist/onetake.js test/release/format-N-posts
 */
import { resolve } from "node:path";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { until } from "@onetake/testing/until";
import { startSimulator } from "../simulator/index.ts";
import { newCaller } from "../support/http.ts";
import { openCreatorAccounts } from "./accounts.ts";
import { startRelease } from "./release.ts";

const [program, out] = process.argv.slice(2).map((path) => resolve(path));
const signal = AbortSignal.timeout(120_000);
const { catalogue, variables } = openCreatorAccounts(await startSimulator());
const silent = await serveOnLoopback(() => undefined);
const blog = { type: "wordpress", tenant: "书店", baseUrl: silent.url, user: "writer", passwordEnv: "WP_PASSWORD" };
Object.assign(catalogue.channels, { blog, quick: { ...blog, timeoutSeconds: 1 } });
const release = await startRelease(program, { catalogue, variables: { ...variables, WP_PASSWORD: "unused" } });
const { admin } = release;
const caller = await newCaller(release.url, { tenant: "书店" });
const speak = async (text: string) => (await caller.run("speech", { voiceId: "studio", text, format: "mp3" })).id;
const seen = (id: string, type: string) => until(signal, async () => (await caller.events(id, type)).length > 0, 50);

try {
  const worker = release.start("worker");
  const [audio, doomed] = [await speak("Kept."), await speak("Deleted.")];
  const draft = async (title: string, more = {}) =>
    (await caller.post("/v1/drafts", { platform: "show", title, content: "Notes", audio, ...more })).body.id;
  async function publish(title: string, platform = "show") {
    const id = await draft(title, { platform });
    await admin.post(`/v1/admin/drafts/${id}/approve`);
    return (await caller.post(`/v1/drafts/${id}/publish`, {})).body.id;
  }
  const switchShow = (enabled: boolean) => admin.request("PUT", "/v1/admin/providers/channel.show", { enabled });

  const replaced = await draft("Replaced", { content: "Private words" });
  const successor = await draft("Successor", { replaces: replaced });
  await draft("Orphan", { content: "Private words", audio: doomed });
  await caller.request("DELETE", `/v1/jobs/${doomed}`);
  const held = (await caller.request("PATCH", `/v1/drafts/${successor}`, { title: "Renamed" })).body.id;

  const uncertain = await publish("uncertain", "quick");
  await seen(uncertain, "sent");
  await caller.post(`/v1/jobs/${uncertain}/cancel`);
  await seen(uncertain, "uncertain");
  const sending = await publish("sending", "blog");
  await seen(sending, "sent");
  await worker.stop("SIGKILL");

  const parked = await publish("parked");
  await switchShow(false);
  const second = release.start("worker", "--only", "post");
  await until(signal, async () => (await caller.job(parked)).queuePosition === null, 50);
  await second.stop("SIGKILL");
  await switchShow(true);
  const queued = await publish("queued");

  await release.save(out, { key: caller.key, jobs: { held, uncertain, sending, parked, queued } });
  await release.refuseLocalPaths(out);
} finally {
  await release.stop();
}
process.exit(0);
