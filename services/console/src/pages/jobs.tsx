import { type AdminJob, LIMITS } from "@onetake/contracts";
import type { ReactNode } from "react";
import type { Query } from "../api.ts";
import { named } from "../format.ts";
import { useJobs, useJobsById, useTenants } from "../live.ts";
import { Arrivals } from "../parts/arrivals.tsx";
import { Loading, Page } from "../parts/basics.tsx";
import { ActionDialog, mayRetry } from "../parts/bulk-actions.tsx";
import { openDialog } from "../parts/dialog.tsx";
import { Input, Select } from "../parts/fields.tsx";
import { Status } from "../parts/job-parts.tsx";
import { JobRows } from "../parts/job-rows.tsx";
import { type Binding, useFilters, useKept, useOnceTyped, useStill } from "../view-state.ts";
import { t } from "../words/index.ts";

export function JobsPage(): ReactNode {
  const { filter, change, bind } = useFilters("jobs");
  // The cursors that led to this page, each after a space.
  const { trail = "", search = "", customer = "", ...chosen } = filter;
  const cursors = trail.split(" ");
  const typed = { search: useOnceTyped(search).trim(), customer: useOnceTyped(customer) };
  const query = { ...chosen, ...typed, cursor: cursors.at(-1) || undefined };
  const field = (name: string): Binding => bind(name, { trail: "" });

  function turnTo(cursors: string[]): void {
    change({ trail: cursors.join(" ") });
    scrollTo(0, 0);
  }

  return (
    <Page title={t.pages.jobs}>
      <search className="filters">
        <Input label={t.search} type="search" maxLength={200} placeholder={t.searchHint} {...field("search")} />
        <Select label={t.status} names={t.statuses} blank={t.all} {...field("status")} />
        <Select label={t.kind} names={t.kinds} blank={t.all} {...field("kind")} />
        <Select label={t.tenant} names={named(useTenants())} blank={t.all} {...field("tenant")} />
        <Input label={t.customer} maxLength={LIMITS.customerChars} {...field("customer")} />
      </search>
      <JobList
        key={JSON.stringify(query)}
        query={query}
        onNewer={trail ? () => turnTo(cursors.slice(0, -1)) : undefined}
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
  // A search adds its finds at the end, which moves nothing.
  const page = isSearching ? data : still.shown;
  const matching = new Set(data?.jobs.map(({ id }) => id));
  // A row that is kept still may no longer match the filter, and must show what is true all the same.
  const others = useJobsById(page?.jobs.flatMap(({ id }) => (!data || matching.has(id) ? [] : id)) ?? []);
  const live = new Map([...others, ...(data?.jobs ?? [])].map((job) => [job.id, job]));
  const jobs = page?.jobs.map((job) => live.get(job.id) ?? job) ?? [];
  const mayTick = (job: AdminJob): boolean => query.status === "Failed" && mayRetry(job);
  const chosen = jobs.filter((job) => mayTick(job) && ticked.includes(job.id));
  // Somebody decided against a canceled job, so it is picked only by hand.
  const tickFailed = (): void => setTicked(jobs.flatMap((job) => (mayTick(job) && !job.isCanceled ? job.id : [])));
  const badge = (job: AdminJob): ReactNode => <Status job={job} />;
  const nextCursor = page?.nextCursor;
  function finish(): void {
    setTicked([]);
    still.catchUp();
  }
  const retry = (): void => openDialog(<ActionDialog action="retry" jobs={chosen} onDone={finish} />);

  return (
    <>
      <Loading of={{ data: page, error }} />
      {jobs.length > 0 && (
        <ul className="card" {...still.pointerProps}>
          <JobRows jobs={jobs} mayTick={mayTick} ticked={ticked} onTick={setTicked} badge={badge} />
        </ul>
      )}
      {page && (isSearching || jobs.length === 0) && (
        <p className="card empty" role="status">
          {isSearching ? t.searching : nextCursor ? t.noJobsYet : t.noJobs}
        </p>
      )}
      <div className="buttons end">
        {jobs.some(mayTick) && (
          <>
            <button onClick={tickFailed}>{t.selectFailed}</button>
            <button disabled={chosen.length === 0} onClick={retry}>
              {t.actions.retry} {t.jobCount(chosen.length)}
            </button>
          </>
        )}
        {searchAgain && <button onClick={searchAgain}>{t.searchAgain}</button>}
        {onNewer && <button onClick={onNewer}>{t.newer}</button>}
        {nextCursor && !isSearching && <button onClick={() => onOlder(nextCursor)}>{t.older}</button>}
      </div>
      <Arrivals count={data?.jobs.filter((job) => !jobs.includes(job)).length ?? 0} onShow={still.catchUp} />
    </>
  );
}
