import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { S3Storage } from "@onetake/storage/s3";
import { startRedis } from "@onetake/testing/redis";
import { canStartS3, startS3 } from "@onetake/testing/s3";
import { expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, newCaller } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";

const variablesOf = ({ bucket, endpoint, accessKeyId, secretAccessKey }) => ({
  ONETAKE_S3_BUCKET: bucket,
  ONETAKE_S3_ENDPOINT: endpoint,
  ONETAKE_S3_ACCESS_KEY_ID: accessKeyId,
  ONETAKE_S3_SECRET_ACCESS_KEY: secretAccessKey,
  ONETAKE_S3_PATH_STYLE: "1",
  ONETAKE_S3_PREFIX: "/takes/one",
});

it.runIf(await canStartS3())("runs jobs on an API and a worker that share only Redis and a bucket", async () => {
  const s3 = await startS3();
  onTestFinished(s3.stop);
  const [redis, simulator] = await Promise.all([startRedis(), startSimulator()]);
  const studio = simulator.account("openai");
  const { catalogue, variables } = catalogueOf({ studio });
  const deployment = new Deployment({ REDIS_URL: redis.url, ...variables, ...variablesOf(s3.options) }, catalogue);
  onTestFinished(async () => void (await Promise.all([deployment.stop(), redis.stop(), simulator.stop()])));
  const [api, worker] = await Promise.all([
    deployment.api({ ONETAKE_DATA_DIR: "api" }),
    deployment.worker([], { ONETAKE_DATA_DIR: "worker" }),
  ]);
  const caller = await newCaller(api.url);
  const bucket = new S3Storage({ ...s3.options, prefix: "takes/one/" });
  const filesOf = ({ outputs }) => bucket.list(outputs[0].url.split("/files/")[1].slice(0, 16));

  const speech = await caller.run("speech", { text: "Hello.", voiceId: "studio" });
  const voiceMapping = { A: "studio" };
  const base = await caller.run("dialogue", { script: "【A】One.\n【A】Two.", voiceMapping });
  for (const { url, sha256 } of [speech.outputs[0], base.outputs[0]]) {
    const bytes = await download(url);
    expect(createHash("sha256").update(bytes).digest("hex")).toBe(sha256);
    const part = await fetch(url, { headers: { range: "bytes=8-99" } });
    expect([part.status, part.headers.get("content-range")]).toEqual([206, `bytes 8-99/${bytes.length}`]);
    expect(Buffer.from(await part.arrayBuffer())).toEqual(bytes.subarray(8, 100));
  }

  const edited = await caller.run("dialogue", { script: "【A】One.\n【A】Three.", voiceMapping, basedOn: base.id });
  expect(studio.bills.map(({ text }) => text).sort()).toEqual(["Hello.", "One.", "Three.", "Two."]);

  for (const job of [speech, base, edited]) {
    expect((await download(job.outputs[0].url)).length).toBeGreaterThan(0);
    expect(await filesOf(job)).not.toEqual([]);
    await caller.request("DELETE", `/v1/jobs/${job.id}`);
    expect([await filesOf(job), (await fetch(job.outputs[0].url)).status]).toEqual([[], 404]);
  }
  expect(["api", "worker"].filter((role) => existsSync(join(deployment.folder, role, "files")))).toEqual([]);

  const noBucket = deployment.start(["api"], { ONETAKE_S3_BUCKET: "missing" });
  const wrongKey = deployment.start(["worker"], { ONETAKE_S3_SECRET_ACCESS_KEY: "wrong-secret" });
  await expect.poll(noBucket.output).toMatch(/Cannot use the bucket "missing".*NoSuchBucket/);
  await expect.poll(wrongKey.output).toMatch(/Check ONETAKE_S3_SECRET_ACCESS_KEY/);
  expect([await noBucket.exited, await wrongKey.exited]).toEqual([1, 1]);
  expect(api.output() + worker.output() + wrongKey.output()).not.toMatch(/-secret|[0-9a-f]{40}\./);
  expect(await Promise.all([api.stop(), worker.stop()])).toEqual([0, 0]);
});
