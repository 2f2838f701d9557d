import type { BookPlan } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { confirmJob, extensionOf, fileAddress } from "../../../api.ts";
import { useJobs } from "../../../live.ts";
import { Action } from "../../../parts/action.tsx";
import { errorText } from "../../../parts/messages.tsx";
import { t } from "../../../words/index.ts";
import { Offer } from "../offer.tsx";

/** The next step: to record the chapters, to wait for them, to join them, or to download the book. */
export function BookBar({ plan, isFresh }: { plan: BookPlan; isFresh: boolean }): ReactNode {
  const { title, project, cost, join } = plan;
  const steps = join ? [join] : plan.chapters.filter(({ isChosen }) => isChosen);
  const offers = steps.flatMap(({ offer }) => offer ?? []);
  const done = steps.filter(({ job }) => job?.status === "Succeeded").length;
  const failed = useJobs({ tenant: "console", project, status: "Failed" }, 1).data?.jobs[0];
  async function submit(): Promise<void> {
    for (const offer of offers) await confirmJob(offer);
  }
  return (
    <section className="card padded stack price" aria-label={t.studio.nextRecording}>
      {offers.length > 0 && failed?.error && (
        <p className="muted">
          {t.studio.failed(errorText(failed.error))} <Link href={`/jobs/${failed.id}`}>{t.studio.openJob}</Link>
        </p>
      )}
      {offers.length > 0 ? (
        <Offer words={join ? t.book.toJoin : t.book.toRecord(offers.length)} cost={cost}>
          <Action className="primary" disabled={!isFresh} work={submit}>
            {join ? t.book.join : t.studio.record}
          </Action>
        </Offer>
      ) : done < steps.length ? (
        <progress value={join ? undefined : done} max={steps.length} aria-label={t.progress} />
      ) : (
        <div className="choices" inert={!isFresh}>
          {join?.job?.outputs.map((output, at) => (
            <a key={output.url} href={fileAddress(output)} download={title + extensionOf(output)}>
              {at === 0 ? t.book.download : t.studio.current.subtitles}
            </a>
          ))}
        </div>
      )}
    </section>
  );
}
