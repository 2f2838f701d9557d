import pMap from "p-map";
import { Pool } from "undici";
import type { Installed } from "../support/programs.ts";

const BATCH_SIZE = 1_000;

/** Each job has 48 characters of its own, as real ones do, so that none is cheaper to remember than another. */
export const lineOf = (number: number) => `Mind the gap between train ${String(number).padStart(7, "0")} and platform.`;

/** Makes the load. It shares the cores with what it measures, so it uses undici's pool, which is lighter than fetch. */
export class Caller {
  private readonly pool: Pool;
  private count = 0;

  constructor(
    readonly url: string,
    readonly key: string,
    private readonly describe: Installed["request"],
  ) {
    this.pool = new Pool(url);
  }

  /** Throws on any refusal, so that no figure counts errors as work. */
  async request(path: string, body?: object, headers?: object) {
    const reply = await this.pool.request({
      method: body ? "POST" : "GET",
      path,
      headers: { authorization: `Bearer ${this.key}`, "content-type": "application/json", ...headers },
      body: body && JSON.stringify(body),
    });
    const text = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${path} answered ${reply.statusCode}: ${text}`);
    return JSON.parse(text);
  }

  submit(headers?: object, job = this.nextJob()) {
    return this.request(job.path, job.body, headers);
  }

  /** Submits a job and waits for its file. */
  async run(job = this.nextJob()) {
    const receipt = await this.submit({ prefer: "wait=60" }, job);
    if (receipt.status !== "Succeeded") throw new Error(`A job did not succeed: ${JSON.stringify(receipt)}`);
    return receipt;
  }

  /** Submits jobs through the batch route, four batches at a time, and gives their IDs. */
  async submitInBatches(count: number): Promise<string[]> {
    const submitBatch = async (_: unknown, at: number) => {
      const length = Math.min(BATCH_SIZE, count - at * BATCH_SIZE);
      const jobs = Array.from({ length }, () => ({ kind: "speech", ...this.nextJob().body }));
      const { results } = await this.request("/v1/jobs/batch", { jobs });
      const refused = results.find(({ problem }) => problem);
      if (refused) throw new Error(refused.problem.detail);
      return results.map(({ id }) => id);
    };
    return (await pMap(Array(Math.ceil(count / BATCH_SIZE)), submitBatch, { concurrency: 4 })).flat();
  }

  nextJob(text = lineOf(this.count + 1), { path, fields } = this.describe(text)) {
    const requestId = `line-${++this.count}`;
    return { path, body: { ...fields, requestId, confirmExecution: requestId } };
  }

  close() {
    return this.pool.destroy();
  }
}
