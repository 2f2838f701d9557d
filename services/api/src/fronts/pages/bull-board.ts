import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { ExpressAdapter } from "@bull-board/express";
import type { Lane, Step } from "@onetake/contracts";
import { FINISH_QUEUE, type HeldBackWork, laneQueue, queueNames, type Queues, shownAsDelayed } from "@onetake/queue";
import type { RequestHandler } from "express";
import type { ApiContext } from "../../context/index.ts";

/** Work that waits in the ledger, out of its queue. */
interface HeldBack {
  count: () => Promise<number>;
  list: (skip: number, limit: number) => Promise<HeldBackWork[]>;
}

/** Shows that work among the queue's delayed tasks, ahead of BullMQ's own. */
class WholeQueue extends BullMQAdapter {
  constructor(
    private readonly own: ReturnType<Queues["get"]>,
    private readonly heldBack: HeldBack,
    options: ConstructorParameters<typeof BullMQAdapter>[1],
  ) {
    super(own, options);
  }

  override async getJobCounts(): ReturnType<BullMQAdapter["getJobCounts"]> {
    const [counts, held] = await Promise.all([super.getJobCounts(), this.heldBack.count()]);
    return { ...counts, delayed: (counts.delayed ?? 0) + held };
  }

  override async getJobs(
    statuses: Parameters<BullMQAdapter["getJobs"]>[0],
    start = 0,
    end = start,
  ): ReturnType<BullMQAdapter["getJobs"]> {
    if (!statuses.includes("delayed")) return super.getJobs(statuses, start, end);
    const held = (await this.heldBack.list(start, end - start + 1)).map((work) => shownAsDelayed(this.own, work));
    const passed = statuses.length > 1 ? 0 : await this.heldBack.count();
    return [...held, ...(end < passed ? [] : await super.getJobs(statuses, Math.max(start - passed, 0), end - passed))];
  }
}

const parkedIn = ({ ledger }: ApiContext, lane: Lane): HeldBack => ({
  count: () => ledger.parked.count(lane),
  list: async (skip, limit) =>
    Promise.all(
      (await ledger.parked.callsOf(lane, { skip, limit })).map(async ({ jobId, index }) => {
        const { parkedFor, createdAt = 0 } = (await ledger.jobs.record(jobId)) ?? {};
        return { name: `held back: ${parkedFor?.reason ?? "switched off"}`, jobId, call: index, since: createdAt };
      }),
    ),
});

const scheduled = ({ ledger: { jobs } }: ApiContext): HeldBack => ({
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
      const heldBack = lane ? parkedIn(context, lane) : name === FINISH_QUEUE && scheduled(context);
      return heldBack
        ? new WholeQueue(queues.get(name), heldBack, options)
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
