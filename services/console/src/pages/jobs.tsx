import { type AdminJob, LIMITS } from "@onetake/contracts";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { z } from "zod";
import type { Query } from "../api.ts";
import { decimalsFor } from "../format.ts";
import { useJobs, useJobsById, useTenants } from "../live.ts";
import { Arrivals } from "../parts/arrivals.tsx";
import { Field, Loaded, Page, Select } from "../parts/basics.tsx";
import { ActionDialog, type Decision, mayRetry } from "../parts/bulk-actions.tsx";
import { amountOf, JobRow, Status } from "../parts/job-parts.tsx";
import { useFilters, useKept, useOnceTyped, useStill } from "../view-state.ts";
import { t } from "../words/index.ts";

const View = z.object({ filter: z.record(z.string(), z.string()).catch({}), cursors: z.array(z.string()).catch([]) });

export function JobsPage(): ReactNode {
  const [{ filter, cursors }, show] = useFilters("jobs", View);
  const tenants = useTenants();
  const typed = { search: useOnceTyped(filter.search ?? "").trim(), customer: useOnceTyped(filter.customer ?? "") };
  const query = { ...filter, ...typed, cursor: cursors.at(-1) };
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
        <Field label={t.search}>
          <input
            type="search"
            name="search"
            maxLength={200}
            placeholder={t.searchHint}
            value={filter.search ?? ""}
            onChange={change}
          />
        </Field>
        {choices.map(({ name, label, names }) => (
          <Select key={name} label={label} names={names} name={name} value={filter[name] ?? ""} onChange={change}>
            <option value="">{t.all}</option>
          </Select>
        ))}
        <Field label={t.customer}>
          <input name="customer" maxLength={LIMITS.customerChars} value={filter.customer ?? ""} onChange={change} />
        </Field>
      </search>
      <JobList
        key={JSON.stringify(query)}
        query={query}
        onNewer={cursors.length > 0 ? () => turnTo(cursors.slice(0, -1)) : undefined}
        onOlder={(cursor) => turnTo([...cursors, cursor])}
      />
    </Page>
  );
}

interface ListProps {
  query: Query;
  onNewer?: () => void;
  onOlder: (cursor: string) => void;
}

function JobList({ query, onNewer, onOlder }: ListProps): ReactNode {
  const name = JSON.stringify(query);
  const { data, error, isSearching, searchAgain } = useJobs(query);
  const [ticked, setTicked] = useKept<string[]>(`ticks ${name}`, []);
  const still = useStill(name, data, ticked.length > 0);
  const [decision, setDecision] = useState<Decision>();
  // A search adds its finds at the end, which moves nothing.
  const page = isSearching ? data : still.shown;
  const matching = new Set(data?.jobs.map(({ id }) => id));
  // A row that is kept still may no longer match the filter, and must show what is true all the same.
  const others = useJobsById(page?.jobs.flatMap(({ id }) => (!data || matching.has(id) ? [] : id)) ?? []);
  const live = new Map([...others, ...(data?.jobs ?? [])].map((job) => [job.id, job]));
  const jobs = page?.jobs.map((job) => live.get(job.id) ?? job) ?? [];
  const mayTick = (job: AdminJob): boolean => query.status === "Failed" && mayRetry(job);
  const chosen = jobs.filter((job) => mayTick(job) && ticked.includes(job.id));
  const toggle = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  // Somebody decided against a canceled job, so it is picked only by hand.
  const tickFailed = (): void => setTicked(jobs.flatMap((job) => (mayTick(job) && !job.isCanceled ? job.id : [])));
  const decimals = decimalsFor(jobs.map(amountOf));
  function finish(): void {
    setTicked([]);
    still.catchUp();
  }

  return (
    <Loaded from={{ data: page, error }}>
      {({ nextCursor }) => (
        <>
          {jobs.length > 0 && (
            <ul className="card" {...still.pointerProps}>
              {jobs.map((job) => (
                <JobRow
                  key={job.id}
                  job={job}
                  decimals={decimals}
                  tick={mayTick(job) ? { isTicked: chosen.includes(job), onToggle: () => toggle(job.id) } : undefined}
                  badge={<Status job={job} />}
                />
              ))}
            </ul>
          )}
          {(isSearching || jobs.length === 0) && (
            <p className="card empty" role="status">
              {isSearching ? t.searching : nextCursor ? t.noJobsYet : t.noJobs}
            </p>
          )}
          <div className="buttons end">
            {jobs.some(mayTick) && (
              <>
                <button onClick={tickFailed}>{t.selectFailed}</button>
                <button disabled={chosen.length === 0} onClick={() => setDecision({ action: "retry", jobs: chosen })}>
                  {t.actions.retry} {t.jobCount(chosen.length)}
                </button>
              </>
            )}
            {searchAgain && <button onClick={searchAgain}>{t.searchAgain}</button>}
            {onNewer && <button onClick={onNewer}>{t.newer}</button>}
            {nextCursor && !isSearching && <button onClick={() => onOlder(nextCursor)}>{t.older}</button>}
          </div>
          <Arrivals count={data?.jobs.filter((job) => !jobs.includes(job)).length ?? 0} onShow={still.catchUp} />
          {decision && <ActionDialog decision={decision} onDone={finish} onClose={() => setDecision(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
