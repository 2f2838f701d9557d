/** What is known of the calls that may be paid for and have no result. */
import {
  type DoubtCause,
  type Evidence,
  fromMicros,
  type Micros,
  Problem,
  type UncertainJobs,
} from "@onetake/contracts";
import { type Call, estimateOf, filePrefix, type Job, replyName } from "@onetake/ledger";
import { decodeReply, type RawReply } from "@onetake/providers";
import type { ApiContext } from "../../context/index.ts";

export async function sumUpUncertain({ ledger, catalogue }: ApiContext, tenant?: string): Promise<UncertainJobs> {
  const sums = new Map<DoubtCause | "settling", { jobs: number; micros: Micros }>();
  for await (const jobs of ledger.jobs.each({ status: "Uncertain", tenant })) {
    for (const job of jobs) {
      const heading = job.settlesBy ? "settling" : (job.doubt?.cause ?? "not_recorded");
      const { jobs = 0, micros = 0 } = sums.get(heading) ?? {};
      sums.set(heading, { jobs: jobs + 1, micros: micros + job.reserved });
    }
  }

  const stakeOf = ({ jobs = 0, micros = 0 } = {}): UncertainJobs["settling"] => ({ jobs, atStake: fromMicros(micros) });
  const causes = [...sums].flatMap(([cause, sum]) => (cause === "settling" ? [] : { cause, ...stakeOf(sum) }));
  return {
    currency: catalogue.currency,
    causes: causes.sort((a, b) => b.atStake - a.atStake || b.jobs - a.jobs),
    settling: stakeOf(sums.get("settling")),
  };
}

const mayBePaidInVain = ({ state, paidAt, missedAt, badAt }: Call): boolean =>
  state === "uncertain" ||
  (state === "failed" && Boolean(paidAt ?? badAt)) ||
  (state === "accepted" && Boolean(missedAt));

export async function evidenceOf(context: ApiContext, job: Job, baseUrl: string): Promise<Evidence> {
  const calls = (await context.ledger.jobs.calls(job.id)).filter(mayBePaidInVain);
  if (calls.length === 0) return { calls: [] };
  const [events, names] = await Promise.all([
    context.ledger.jobs.events(job.id),
    context.storage.list(filePrefix(job)),
  ]);
  const lastSends = new Map(events.filter(({ type }) => type === "sent").map((event) => [event.call, event]));
  return {
    calls: calls.map((call) => {
      const { doubt, checkpoint } = call;
      const number = call.index + 1;
      return {
        call: number,
        provider: call.order.provider,
        cause: call.state === "uncertain" ? (doubt?.error.cause ?? "not_recorded") : null,
        atStake: fromMicros(estimateOf(call)),
        sentAt: lastSends.get(number)?.at ?? null,
        clientRequestId: lastSends.get(number)?.clientRequestId ?? null,
        traceId: doubt?.traceId ?? checkpoint?.taskId ?? null,
        replyUrl: names.includes(replyName(job, call))
          ? `${baseUrl}/v1/admin/jobs/${job.id}/calls/${number}/reply`
          : null,
        candidates: (doubt?.offers ?? []).map(({ id, madeAt, reason }) => ({ id, madeAt, reason })),
      };
    }),
  };
}

export async function storedReplyOf(context: ApiContext, job: Job, number: number): Promise<RawReply> {
  const call = (await context.ledger.jobs.calls(job.id))[number - 1];
  const file = call && (await context.storage.read(replyName(job, call)));
  const reply = file && decodeReply(file);
  if (reply) return reply;
  throw new Problem("not_found", "No reply is kept for this call. The job's evidence lists those that are.");
}
