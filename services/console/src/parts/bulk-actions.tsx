import { type AdminJob, type BulkAction, type BulkRequest, BulkResults, type JobStage } from "@onetake/contracts";
import { type ReactNode, useId, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { request } from "../api.ts";
import { decimalsFor, money } from "../format.ts";
import { t } from "../words/index.ts";
import { Action } from "./action.tsx";
import { Loading, type Titled } from "./basics.tsx";
import { Dialog, openDialog, openerForAnswer, useClose } from "./dialog.tsx";
import { Check } from "./fields.tsx";
import { Words } from "./job-parts.tsx";
import { Caution, ProblemText } from "./messages.tsx";

/** An action on jobs as they were seen. */
interface Decision {
  action: BulkAction;
  jobs: AdminJob[];
  stage?: JobStage;
  /** Is called once the action has been taken, and the page's data reloaded. */
  onDone?: () => void;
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
}

export function ActionButtons({ actions, primary, ...decision }: ButtonsProps): ReactNode {
  return (
    <div className="buttons">
      {actions.map((action) => (
        <button
          key={action}
          className={action === primary ? "primary" : undefined}
          disabled={decision.jobs.length === 0}
          onClick={() => openDialog(<ActionDialog action={action} {...decision} />)}
        >
          {t.actions[action]}
        </button>
      ))}
    </div>
  );
}

/** Quotes an action, and on confirmation does it to just the jobs that the quote covered. */
export function ActionDialog({ action, jobs, stage, onDone }: Decision): ReactNode {
  const [notBilled, setNotBilled] = useState(false);
  const [writeOff, setWriteOff] = useState(false);
  const close = useClose();
  const [openOutcome] = useState(openerForAnswer);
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
    if (allowedIn(done).length === allowed.length && !REPORTED.includes(action)) close();
    else openOutcome(<OutcomeDialog title={title} action={action} jobs={jobs} of={done} />);
  }

  const button = (
    <Action className="primary" disabled={allowed.length === 0} work={confirm} onDone={conclude}>
      {t.actions[action]} {quote.data && t.jobCount(allowed.length)}
    </Action>
  );
  return (
    <Dialog title={title} hint={t.consequences[action]} tools={button}>
      <Loading of={quote} />
      {quote.data && (
        <>
          <Results action={action} jobs={jobs} of={quote.data} />
          <Price action={action} of={quote.data} />
          {allowed.length < jobs.length && <Caution>{t.leftOut(jobs.length - allowed.length)}</Caution>}
          {hasty > 0 && <Caution>{t.mayStillCome(t.jobCount(hasty))}</Caution>}
        </>
      )}
      {(action === "resend" || action === "abandon") && (
        <>
          <Check label={t.notBilled} checked={notBilled} onValue={setNotBilled} />
          <Check label={t.doNotCharge} checked={writeOff} onValue={setWriteOff} />
        </>
      )}
    </Dialog>
  );
}

/** What an action would come to, or has come to. */
type Answer = Decision & { of: BulkResults };

function Price({ action, of }: Omit<Answer, "jobs">): ReactNode {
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

function OtherSums({ action, of }: Omit<Answer, "jobs">): ReactNode {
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

function OutcomeDialog({ title, action, jobs, of }: Answer & Titled): ReactNode {
  const done = allowedIn(of);
  const refused = of.results.length - done.length;
  const found = done.filter((result) => findingOf(result) === "found").length;
  const lost = money(of.cost.lostAttempts, of.cost.currency);
  return (
    <Dialog title={title}>
      <div role="status">
        {action === "check" && done.length > 0 && <p>{t.checked(found, t.jobCount(done.length))}</p>}
        {action === "abandon" && done.length > 0 && <p>{t.abandoned(t.jobCount(done.length), lost)}</p>}
        <OtherSums action={action} of={of} />
        {refused > 0 && <Caution>{`${t.partlyDone(done.length, refused)} ${t.mayBeDoneAlready}`}</Caution>}
      </div>
      <Results action={action} jobs={jobs} of={of} />
    </Dialog>
  );
}

/** Names each job, with the refused ones first. Before an approval, it shows all that each will send. */
function Results({ action, jobs, of: { results, cost, dryRun } }: Answer): ReactNode {
  const byId = new Map(jobs.map((job) => [job.id, job]));
  const decimals = decimalsFor(results.map((result) => result.cost));
  const refusedFirst = results.toSorted((a, b) => Number(!a.problem) - Number(!b.problem));
  return (
    <ul className="named" tabIndex={0} aria-label={t.pages.jobs}>
      {refusedFirst.map((result) => {
        const job = byId.get(result.id) as AdminJob;
        const finding = action === "check" && !dryRun && t.findings[findingOf(result)];
        return (
          <li key={job.id} className="spread">
            <div className="grow">
              <strong>{job.requestId}</strong>
              <Words job={job} isFull={action === "approve" && dryRun} />
              <div className={result.problem ? "notice" : "muted"}>
                {result.problem ? <ProblemText problem={result.problem} /> : finding}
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
