import { type AdminJob, type BulkAction, type BulkRequest, BulkResults, type JobStage } from "@onetake/contracts";
import { type ReactNode, useId, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { request } from "../api.ts";
import { decimalsFor, money, wordsOf } from "../format.ts";
import { useChange } from "../live.ts";
import { t } from "../words/index.ts";
import { Loaded } from "./basics.tsx";
import { Dialog, DialogButtons } from "./dialog.tsx";
import { Check } from "./fields.tsx";
import { Order } from "./job-parts.tsx";
import { Alert, ProblemText } from "./messages.tsx";

/** An action on jobs as they were seen. */
export interface Decision {
  action: BulkAction;
  jobs: AdminJob[];
  stage?: JobStage;
}

type Result = BulkResults["results"][number];

/** Their outcome cannot be read from the page behind the dialog. */
const REPORTED: BulkAction[] = ["check", "abandon"];

const send = (body: BulkRequest): Promise<BulkResults> => request("POST", "admin/jobs/bulk", BulkResults, body);
const allowedIn = ({ results }: BulkResults): Result[] => results.filter(({ problem }) => !problem);

/** A provider may have refused for a fault in the catalogue, such as a wrong address, which the admin has mended since. */
export const mayRetry = ({ nextAction, error, input, expiredAt }: AdminJob): boolean =>
  nextAction === "retry" || (error?.code === "provider_rejected" && input !== null && !expiredAt);

interface ButtonsProps extends Omit<Decision, "action"> {
  actions: BulkAction[];
  primary?: BulkAction;
  onChoose: (decision: Decision) => void;
}

export function ActionButtons({ actions, primary, jobs, stage, onChoose }: ButtonsProps): ReactNode {
  return (
    <div className="buttons">
      {actions.map((action) => (
        <button
          key={action}
          className={action === primary ? "primary" : undefined}
          disabled={jobs.length === 0}
          onClick={() => onChoose({ action, jobs, stage })}
        >
          {t.actions[action]}
        </button>
      ))}
    </div>
  );
}

interface DialogProps {
  decision: Decision;
  /** Is called once the action has been taken, and the page's data reloaded. */
  onDone?: () => void;
  onClose: () => void;
}

/** Quotes an action, and on confirmation does it to just the jobs that the quote covered. */
export function ActionDialog({ decision: { action, jobs, stage }, onDone, onClose }: DialogProps): ReactNode {
  const [notBilled, setNotBilled] = useState(false);
  const [writeOff, setWriteOff] = useState(false);
  const [outcome, setOutcome] = useState<BulkResults>();
  const { busy, error, run } = useChange();
  const terms = {
    action,
    stage,
    ids: jobs.map(({ id }) => id),
    charged: notBilled ? false : undefined,
    writeOff: writeOff || undefined,
  };
  // The ID keeps an earlier dialog's quote from being shown again.
  const quote = useSWRImmutable<BulkResults, Error>([useId(), terms], () => send(terms));
  const allowed = quote.data ? allowedIn(quote.data) : [];
  const hasty = allowed.filter(({ warning }) => warning).length;
  const title = `${t.actions[action]} ${t.jobCount(jobs.length)}`;

  function confirm(): Promise<BulkResults> {
    // If the answer is lost and this is pressed again, the jobs have moved on, and nothing is bought twice.
    const spends = action === "retry" || action === "resend";
    const revisions = spends ? Object.fromEntries(allowed.map(({ id, revision = 0 }) => [id, revision])) : undefined;
    return send({ ...terms, ids: allowed.map(({ id }) => id), revisions, confirm: true });
  }

  function conclude(done: BulkResults): void {
    onDone?.();
    if (allowedIn(done).length === allowed.length && !REPORTED.includes(action)) onClose();
    else setOutcome(done);
  }

  if (outcome) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Outcome action={action} of={outcome} />
        <Results jobs={jobs} of={outcome} noteOn={(result) => action === "check" && t.findings[findingOf(result)]} />
        <DialogButtons dismiss={t.close} />
      </Dialog>
    );
  }
  return (
    <Dialog title={title} hint={t.consequences[action]} onClose={onClose}>
      <Loaded from={quote}>
        {(quoted) => (
          <>
            <Results jobs={jobs} of={quoted} isFull={action === "approve"} />
            <Price action={action} of={quoted} />
            {allowed.length < jobs.length && (
              <p className="notice" role="alert">
                {t.leftOut(jobs.length - allowed.length)}
              </p>
            )}
            {hasty > 0 && (
              <p className="notice" role="alert">
                {t.mayStillCome(t.jobCount(hasty))}
              </p>
            )}
          </>
        )}
      </Loaded>
      {(action === "resend" || action === "abandon") && (
        <>
          <Check label={t.notBilled} checked={notBilled} onValue={setNotBilled} />
          <Check label={t.doNotCharge} checked={writeOff} onValue={setWriteOff} />
        </>
      )}
      <Alert error={error} />
      <DialogButtons>
        <button className="primary" disabled={busy || allowed.length === 0} onClick={() => run(confirm, conclude)}>
          {t.actions[action]} {quote.data && t.jobCount(allowed.length)}
        </button>
      </DialogButtons>
    </Dialog>
  );
}

function Price({ action, of }: { action: BulkAction; of: BulkResults }): ReactNode {
  const { currency, estimated, newSpending, lostAttempts } = of.cost;
  return (
    <div>
      <p className="figure" role="status">
        {estimated < 0 ? t.givenBack : t.costOfAction} <strong>{money(Math.abs(estimated), currency)}</strong>
      </p>
      {newSpending > 0 && lostAttempts > 0 && (
        <p className="muted">
          {t.newSpending} {money(newSpending, currency)} · {t.lostAttempts} {money(lostAttempts, currency)}
        </p>
      )}
      <OtherSums action={action} of={of} />
    </div>
  );
}

function OtherSums({ action, of }: { action: BulkAction; of: BulkResults }): ReactNode {
  const { currency, chargedBefore, writtenOff, lostAttempts } = of.cost;
  const kept = action === "abandon" || action === "write_off" ? chargedBefore + Math.min(lostAttempts, 0) : 0;
  return (
    <>
      {kept > 0 && <p>{t.staysCharged(money(kept, currency))}</p>}
      {writtenOff > 0 && <p>{t.isWrittenOff(money(writtenOff, currency))}</p>}
    </>
  );
}

const findingOf = ({ status, isChecking }: Result): keyof typeof t.findings =>
  isChecking ? "unanswered" : status === "Uncertain" ? "missing" : status === "Failed" ? "failed" : "found";

function Outcome({ action, of }: { action: BulkAction; of: BulkResults }): ReactNode {
  const done = allowedIn(of);
  const refused = of.results.length - done.length;
  const found = done.filter((result) => findingOf(result) === "found").length;
  return (
    <div role="status">
      {action === "check" && done.length > 0 && <p>{t.checked(found, t.jobCount(done.length))}</p>}
      {action === "abandon" && done.length > 0 && (
        <p>{t.abandoned(t.jobCount(done.length), money(of.cost.lostAttempts, of.cost.currency))}</p>
      )}
      <OtherSums action={action} of={of} />
      {refused > 0 && (
        <p className="notice">
          {t.partlyDone(done.length, refused)} {t.mayBeDoneAlready}
        </p>
      )}
    </div>
  );
}

interface ResultsProps {
  jobs: AdminJob[];
  of: BulkResults;
  noteOn?: (result: Result) => string | false;
  /** Shows all that each job will send. */
  isFull?: boolean;
}

/** Names each job, with the refused ones first. */
function Results({ jobs, of: { results, cost }, noteOn, isFull }: ResultsProps): ReactNode {
  const byId = new Map(jobs.map((job) => [job.id, job]));
  const decimals = decimalsFor(results.map((result) => result.cost));
  return (
    <ul className="named" tabIndex={0} aria-label={t.pages.jobs}>
      {results
        .toSorted((a, b) => Number(!a.problem) - Number(!b.problem))
        .map((result) => {
          const job = byId.get(result.id) as AdminJob;
          return (
            <li key={job.id} className="spread">
              <div className="grow">
                <strong>{job.requestId}</strong>
                <p className={isFull ? "words" : "clipped"}>{(!isFull && job.title) || wordsOf(job)}</p>
                {isFull && <Order job={job} />}
                <div className={result.problem ? "notice" : "muted"}>
                  {result.problem ? <ProblemText problem={result.problem} /> : noteOn?.(result)}
                </div>
              </div>
              {results.length > 1 && result.cost !== 0 && (
                <span className="amount">{money(result.cost, cost.currency, decimals)}</span>
              )}
            </li>
          );
        })}
    </ul>
  );
}
