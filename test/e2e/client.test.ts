import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Onetake, OnetakeError, verifyWebhook } from "@onetake/client";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { ADMIN_KEY } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const studio = simulator.account("openai");
const service = await startService(catalogueOf({ studio }));
afterAll(() => service.stop().then(simulator.stop));
const admin = new Onetake({ url: service.url, key: ADMIN_KEY });
const { key } = await admin.createKey({ tenant: "client", name: "Tests" });
const client = new Onetake({ url: `${service.url}/`, key, retries: 1 });

const line = (requestId: string = crypto.randomUUID()) =>
  ({ kind: "speech", requestId, voiceId: "studio", text: `Line ${requestId}` }) as const;
const billsFor = (text: string) => studio.bills.filter((bill) => bill.text === text).length;

/** Passes each request on, and spoils the first replies in the given ways. */
async function throughProxy(faults: ("reset" | 502)[], edit = (reply) => reply) {
  const bodies: string[] = [];
  const proxy = await serveOnLoopback(async (request, response) => {
    const body = await buffer(request);
    bodies.push(body.toString());
    const reply = await fetch(service.url + request.url, {
      method: request.method,
      headers: { authorization: request.headers.authorization! },
      body: body.length > 0 ? body : undefined,
    });
    const json = await reply.json();
    const fault = faults.shift();
    if (fault === "reset") response.destroy();
    else if (fault) response.writeHead(fault).end("<h1>Bad gateway</h1>");
    else response.writeHead(reply.status).end(JSON.stringify(edit(json)));
  });
  onTestFinished(proxy.stop);
  return { url: proxy.url, bodies };
}

it("quotes without buying, even a confirmed request, then runs, lists and deletes", async () => {
  const request = line("第一 & 二?");
  expect(await client.quote({ ...request, confirmExecution: request.requestId })).toMatchObject({ calls: 1 });
  expect((await client.list({ requestId: request.requestId })).jobs).toEqual([]);

  const seen: string[] = [];
  const job = await client.run(request, { onProgress: ({ status }) => seen.push(status) });
  expect([job.status, seen.at(-1)]).toEqual(["Succeeded", "Succeeded"]);
  expect((await client.list({ requestId: request.requestId, kind: undefined })).jobs).toEqual([job]);
  expect(await client.events(job.id)).toContainEqual(expect.objectContaining({ type: "sent" }));
  expect((await client.delete(job.id)).input).toBeNull();
});

it("repeats a submission whose replies are lost, and pays once", async () => {
  const { url, bodies } = await throughProxy(["reset", 502]);
  const request = line();
  const { id } = await new Onetake({ url, key }).submit(request);
  expect(bodies).toEqual(Array(3).fill(bodies[0]));
  await client.wait(id);
  expect(billsFor(request.text)).toBe(1);
});

it("does not repeat what would happen twice", async () => {
  const { url, bodies } = await throughProxy([502, "reset", 502]);
  const flaky = new Onetake({ url, key: ADMIN_KEY });
  await expect(flaky.createKey({ tenant: "once", name: "Once" })).rejects.toMatchObject({ transient: true });
  await expect(flaky.retry("job_1")).rejects.toThrow(OnetakeError);
  await expect(flaky.recover("job_1", { action: "resend" })).rejects.toThrow(OnetakeError);
  expect(bodies).toHaveLength(3);
});

it("carries a refusal, and reads a newer service's replies", async () => {
  await expect(client.submit({ ...line(), voiceId: "nobody" })).rejects.toMatchObject({
    transient: false,
    problem: { status: 400, code: "voice_not_found" },
  });
  const { url } = await throughProxy([], (reply) => {
    for (const model of reply.imageModels ?? []) model.sizes.newRule = 1;
    return { ...reply, code: "new_code", newField: 1 };
  });
  const newer = new Onetake({ url, key });
  expect(await newer.models()).toMatchObject(await client.models());
  await expect(newer.get("job_1")).rejects.toMatchObject({ problem: { code: "new_code" } });
});

it("sends more jobs and bytes than one batch takes, and keeps their order", async () => {
  const many = Array.from({ length: 1_001 }, (_, at) => line(`many-${at}`));
  const heavy = [6, 6, 11].map((megabytes) => ({ ...line(), voiceId: "nobody", text: "a".repeat(megabytes << 20) }));
  const results = await client.quoteAll([...many, ...heavy]);
  expect(results.map((result) => ("problem" in result ? result.problem.status : result.requestId))).toEqual([
    ...many.map(({ requestId }) => requestId),
    400,
    400,
    413,
  ]);
  expect(await client.submitAll([{ ...line(), text: "" }, line("batched")])).toMatchObject([
    { problem: { code: "invalid_request" } },
    { requestId: "batched", status: expect.any(String) },
  ]);
});

it("saves only bytes that match the receipt", async () => {
  const folder = mkdtempSync(join(tmpdir(), "onetake-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "line.wav");
  writeFileSync(path, "earlier");
  const [output] = (await client.run(line())).outputs;
  const other = { ...output, sha256: "0".repeat(64) };

  await expect(client.download(other)).rejects.toThrow("sha256");
  await expect(client.save(other, path)).rejects.toThrow("sha256");
  expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["line.wav"], "earlier"]);
  await client.save(output, path);
  expect(readFileSync(path).equals(await client.download(output))).toBe(true);
});

it("ends a wait, and not the job, when told to", async () => {
  const release = studio.hold();
  const { id } = await client.submit(line());
  const stop = new AbortController();
  const waiting = client.wait(id, { signal: stop.signal, onProgress: () => stop.abort(new Error("Enough")) });
  await expect(waiting).rejects.toThrow("Enough");
  release();
  expect((await client.wait(id)).status).toBe("Succeeded");
});

it("verifies a webhook, and refuses an altered one", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const secret = await client.webhookSecret();
  const { id } = await client.submit({ ...line(), webhookUrl: receiver.url });
  await expect.poll(() => receiver.requests).toHaveLength(1);
  const [{ body, headers }] = receiver.requests;

  expect(verifyWebhook(secret, body, headers)).toMatchObject({ type: "job.succeeded", data: { id } });
  expect(verifyWebhook(secret, Buffer.from(body), new Headers(headers)).data.id).toBe(id);
  expect(() => verifyWebhook(secret, `${body} `, headers)).toThrow(OnetakeError);
  expect(() => verifyWebhook(secret, JSON.parse(body), headers)).toThrow("not parsed JSON");
});
