import type { Tenant } from "@onetake/contracts";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useJobs, useLive } from "../api.ts";
import { Field, Loaded, Options, Page } from "../parts/basics.tsx";
import { JobRow, Status } from "../parts/job-parts.tsx";
import { t } from "../words/index.ts";

export function JobsPage(): ReactNode {
  const [filter, setFilter] = useState<Record<string, string>>({});
  const [cursors, setCursors] = useState<string[]>([]);
  const page = useJobs({ ...filter, cursor: cursors.at(-1) });
  const tenants = useLive<{ tenants: Tenant[] }>("admin/tenants").data?.tenants ?? [];
  const choices = [
    { name: "status", label: t.status, names: t.statuses },
    { name: "kind", label: t.kind, names: t.kinds },
    { name: "tenant", label: t.tenant, names: Object.fromEntries(tenants.map(({ name }) => [name, name])) },
  ];

  function change({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>): void {
    setFilter({ ...filter, [target.name]: target.value });
    setCursors([]);
  }

  return (
    <Page title={t.pages.jobs}>
      <search className="filters">
        <Field label={t.findByRequestId}>
          <input type="search" name="requestId" onChange={change} />
        </Field>
        {choices.map(({ name, label, names }) => (
          <Field key={name} label={label}>
            <select name={name} onChange={change}>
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
              <p className="card empty">{t.noJobs}</p>
            ) : (
              <ul className="card">
                {jobs.map((job) => (
                  <JobRow key={job.id} job={job} after={<Status job={job} />} />
                ))}
              </ul>
            )}
            <div className="buttons end">
              {cursors.length > 0 && <button onClick={() => setCursors(cursors.slice(0, -1))}>{t.newer}</button>}
              {nextCursor && <button onClick={() => setCursors([...cursors, nextCursor])}>{t.older}</button>}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
