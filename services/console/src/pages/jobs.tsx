import type { BulkRequest, Tenant } from "@onetake/contracts";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import { useJobs, useLive } from "../api.ts";
import { Field, Loaded, Options, Page } from "../parts/basics.tsx";
import { ActionDialog } from "../parts/bulk-actions.tsx";
import { JobRow, Status } from "../parts/job-parts.tsx";
import { t } from "../words/index.ts";

interface View {
  filter: Record<string, string>;
  cursors: string[];
}

export function JobsPage(): ReactNode {
  // Kept in the history entry, so that coming back from a job finds the list as it was left.
  const { filter, cursors } = useHistoryState<View | null>() ?? { filter: {}, cursors: [] };
  const [location, navigate] = useLocation();
  const show = (state: View): void => navigate(location, { state, replace: true });
  const page = useJobs({ ...filter, cursor: cursors.at(-1) });
  const tenants = useLive<{ tenants: Tenant[] }>("admin/tenants").data?.tenants ?? [];
  const [order, setOrder] = useState<BulkRequest>();
  const [ticked, setTicked] = useState<string[]>([]);
  const retryable =
    (filter.status === "Failed" && page.data?.jobs.filter(({ nextAction }) => nextAction === "retry")) || [];
  const ids = retryable.map(({ id }) => id).filter((id) => ticked.includes(id));
  const toggle = (id: string): void => setTicked(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  // Somebody decided against a canceled job, so it is picked only by hand.
  const tickFailed = (): void => setTicked(retryable.flatMap(({ id, isCanceled }) => (isCanceled ? [] : id)));
  const choices = [
    { name: "status", label: t.status, names: t.statuses },
    { name: "kind", label: t.kind, names: t.kinds },
    { name: "tenant", label: t.tenant, names: Object.fromEntries(tenants.map(({ name }) => [name, name])) },
  ];

  function change({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>): void {
    show({ filter: { ...filter, [target.name]: target.value }, cursors: [] });
  }

  function turnTo(cursors: string[]): void {
    show({ filter, cursors });
    scrollTo(0, 0);
  }

  return (
    <Page title={t.pages.jobs}>
      <search className="filters">
        <Field label={t.findByRequestId}>
          <input type="search" name="requestId" value={filter.requestId ?? ""} onChange={change} />
        </Field>
        {choices.map(({ name, label, names }) => (
          <Field key={name} label={label}>
            <select name={name} value={filter[name] ?? ""} onChange={change}>
              <option value="">{t.all}</option>
              <Options names={names} />
            </select>
          </Field>
        ))}
      </search>
      <Loaded from={page}>
        {({ jobs, nextCursor }) => (
          <>
            {jobs.length === 0 ? (
              <p className="card empty">{nextCursor ? t.noJobsYet : filter.requestId ? t.noSuchRequestId : t.noJobs}</p>
            ) : (
              <ul className="card">
                {jobs.map((job) => (
                  <JobRow
                    key={job.id}
                    job={job}
                    before={
                      retryable.includes(job) && (
                        <input
                          type="checkbox"
                          aria-label={t.select(job.requestId)}
                          checked={ids.includes(job.id)}
                          onChange={() => toggle(job.id)}
                        />
                      )
                    }
                    after={<Status job={job} />}
                  />
                ))}
              </ul>
            )}
            <div className="buttons end">
              {retryable.length > 0 && (
                <>
                  <button onClick={tickFailed}>{t.selectFailed}</button>
                  <button disabled={ids.length === 0} onClick={() => setOrder({ action: "retry", ids })}>
                    {t.actions.retry} {t.jobCount(ids.length)}
                  </button>
                </>
              )}
              {cursors.length > 0 && <button onClick={() => turnTo(cursors.slice(0, -1))}>{t.newer}</button>}
              {nextCursor && <button onClick={() => turnTo([...cursors, nextCursor])}>{t.older}</button>}
            </div>
          </>
        )}
      </Loaded>
      {order && <ActionDialog order={order} onClose={() => setOrder(undefined)} />}
    </Page>
  );
}
