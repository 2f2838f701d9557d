import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { ExpressAdapter } from "@bull-board/express";
import type { Lane, Step } from "@onetake/contracts";
import { FINISH_QUEUE, type UnqueuedWork, laneQueue, queueNames, type Queues, shownAsDelayed } from "@onetake/queue";
import type { RequestHandler } from "express";
import type { ApiContext } from "../../context/index.ts";

/** Work that waits in the ledger, out of its queue. */
interface Unqueued {
  count: () => Promise<number>;
  list: (skip: number, limit: number) => Promise<UnqueuedWork[]>;
}

/** Shows that work among the queue's delayed tasks, ahead of BullMQ's own. */
class WholeQueue extends BullMQAdapter {
  constructor(
    private readonly own: ReturnType<Queues["get"]>,
    private readonly unqueued: Unqueued,
    options: ConstructorParameters<typeof BullMQAdapter>[1],
  ) {
    super(own, options);
  }

  override async getJobCounts(): ReturnType<BullMQAdapter["getJobCounts"]> {
    const [counts, outside] = await Promise.all([super.getJobCounts(), this.unqueued.count()]);
    return { ...counts, delayed: (counts.delayed ?? 0) + outside };
  }

  override async getJobs(
    statuses: Parameters<BullMQAdapter["getJobs"]>[0],
    start = 0,
    end = start,
  ): ReturnType<BullMQAdapter["getJobs"]> {
    if (!statuses.includes("delayed")) return super.getJobs(statuses, start, end);
    const outside = (await this.unqueued.list(start, end - start + 1)).map((work) => shownAsDelayed(this.own, work));
    const passed = statuses.length > 1 ? 0 : await this.unqueued.count();
    return [
      ...outside,
      ...(end < passed ? [] : await super.getJobs(statuses, Math.max(start - passed, 0), end - passed)),
    ];
  }
}

const parkedIn = ({ ledger }: ApiContext, lane: Lane): Unqueued => ({
  count: () => ledger.parked.count(lane),
  list: async (skip, limit) =>
    Promise.all(
      (await ledger.parked.callsOf(lane, { skip, limit })).map(async ({ jobId, index }) => {
        const { parkedFor, createdAt = 0 } = (await ledger.jobs.record(jobId)) ?? {};
        return { name: `held back: ${parkedFor?.reason ?? "switched off"}`, jobId, call: index, since: createdAt };
      }),
    ),
});

const scheduled = ({ ledger: { jobs } }: ApiContext): Unqueued => ({
  count: async () => (await jobs.countAndOldest({ isScheduled: true })).count,
  list: async (skip, limit) =>
    Promise.all(
      (await jobs.scheduledIds(skip, limit)).map(async (jobId) => {
        const { runAt, createdAt = 0 } = (await jobs.record(jobId)) ?? {};
        return { name: "start", jobId, since: createdAt, until: runAt };
      }),
    ),
});

/** Read-only: a retry or removal here would go round the ledger. */
export function bullBoard(context: ApiContext, base: string): RequestHandler {
  const { catalogue, queues } = context;
  const serverAdapter = new ExpressAdapter().setBasePath(`${base}/queues`);
  const externalJobUrl = ({ data }: { data: unknown }): { displayText: string; href: string } => {
    const { type, jobId } = data as Step;
    return type === "alert"
      ? { displayText: "Open the budgets · 查看预算", href: `${base}/#/usage` }
      : { displayText: "Open its job · 查看任务", href: `${base}/#/jobs/${jobId}` };
  };
  const options = { readOnlyMode: true, externalJobUrl };
  const adapters = (): BullMQAdapter[] =>
    queueNames(catalogue).map((name) => {
      const lane = catalogue.lanes.find((each) => laneQueue(each) === name);
      const unqueued = lane ? parkedIn(context, lane) : name === FINISH_QUEUE && scheduled(context);
      return unqueued
        ? new WholeQueue(queues.get(name), unqueued, options)
        : new BullMQAdapter(queues.get(name), options);
    });
  const uiConfig = {
    boardTitle: "Onetake queues",
    hideDocsLink: true,
    miscLinks: [{ text: "Console · 控制台", url: `${base}/` }],
  };
  const board = createBullBoard({ queues: adapters(), serverAdapter, options: { uiConfig } });
  catalogue.onChange(() => board.replaceQueues(adapters()));
  return serverAdapter.getRouter() as RequestHandler;
}
