import { type BookPlan, Receipt } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { extensionOf, fileAddress, request } from "../../../api.ts";
import { money } from "../../../format.ts";
import { useChange, useJobs } from "../../../live.ts";
import { Alert, errorText } from "../../../parts/messages.tsx";
import { t } from "../../../words/index.ts";

/** The next step: to record the chapters, to wait for them, to join them, or to download the book. */
export function BookBar({ plan, isFresh }: { plan: BookPlan; isFresh: boolean }): ReactNode {
  const { busy, error, run } = useChange();
  const { title, project, cost, join } = plan;
  const steps = join ? [join] : plan.chapters.filter(({ isChosen }) => isChosen);
  const offers = steps.flatMap(({ offer }) => offer ?? []);
  const done = steps.filter(({ job }) => job?.status === "Succeeded").length;
  const failed = useJobs({ tenant: "console", project, status: "Failed" }, 1).data?.jobs[0];
  const submit = (): void =>
    run(async () => {
      for (const offer of offers)
        await request("POST", "admin/jobs", Receipt, { ...offer, confirmExecution: offer.requestId });
    });
  return (
    <section className="card padded stack price" aria-label={t.studio.nextRecording}>
      <Alert error={error} />
      {offers.length > 0 && failed?.error && (
        <p className="muted">
          {t.studio.failed(errorText(failed.error))} <Link href={`/jobs/${failed.id}`}>{t.studio.openJob}</Link>
        </p>
      )}
      {offers.length > 0 ? (
        <div className="spread">
          <div aria-live="polite">
            {join ? t.book.toJoin : t.book.toRecord(offers.length)} ·{" "}
            <strong>{money(cost.estimated, cost.currency)}</strong>
            {cost.saved > 0 && <p className="muted">{t.studio.saves(money(cost.saved, cost.currency))}</p>}
          </div>
          <button className="primary" disabled={busy || !isFresh} onClick={submit}>
            {join ? t.book.join : t.studio.record}
          </button>
        </div>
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
