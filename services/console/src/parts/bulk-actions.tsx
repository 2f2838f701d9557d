import type { BulkAction, BulkRequest, BulkResults, JobStage } from "@onetake/contracts";
import { type ReactNode, useId, useState } from "react";
import useSWRImmutable from "swr/immutable";
import { request, useChange } from "../api.ts";
import { money } from "../format.ts";
import { t } from "../words/index.ts";
import { Alert, Dialog, DialogButtons, Loaded } from "./basics.tsx";

const send = (order: BulkRequest): Promise<BulkResults> => request("POST", "admin/jobs/bulk", order);
const allowedIds = ({ results }: BulkResults): string[] =>
  results.filter(({ problem }) => !problem).map(({ id }) => id);

interface ButtonsProps {
  actions: BulkAction[];
  primary?: BulkAction;
  ids: string[];
  stage?: JobStage;
  onChoose: (order: BulkRequest) => void;
}

export function ActionButtons({ actions, primary, ids, stage, onChoose }: ButtonsProps): ReactNode {
  return (
    <div className="buttons">
      {actions.map((action) => (
        <button
          key={action}
          className={action === primary ? "primary" : undefined}
          disabled={ids.length === 0}
          onClick={() => onChoose({ action, ids, stage })}
        >
          {t.actions[action]}
        </button>
      ))}
    </div>
  );
}

/** Quotes an action, and on confirmation does it to just the jobs that the quote covered. */
export function ActionDialog({ order, onClose }: { order: BulkRequest; onClose: () => void }): ReactNode {
  const [notBilled, setNotBilled] = useState(false);
  const [writeOff, setWriteOff] = useState(false);
  const [outcome, setOutcome] = useState<BulkResults>();
  const { busy, error, run } = useChange();
  const terms = { ...order, charged: notBilled ? false : undefined, writeOff: writeOff || undefined };
  // The ID keeps an earlier dialog's quote from being shown again.
  const quote = useSWRImmutable<BulkResults, Error>([useId(), terms], () => send(terms));
  const ids = quote.data ? allowedIds(quote.data) : [];
  const spends = order.action === "retry" || order.action === "resend";
  const hasty = quote.data?.results.filter(({ warning }) => warning).length ?? 0;
  const title = `${t.actions[order.action]} ${t.jobCount(order.ids.length)}`;

  async function confirm(): Promise<void> {
    // If the answer is lost and this is pressed again, the jobs have moved on, and nothing is bought twice.
    const seen = spends ? quote.data?.results.filter(({ problem }) => !problem) : undefined;
    const revisions = seen && Object.fromEntries(seen.map(({ id, revision = 0 }) => [id, revision]));
    const done = await send({ ...terms, ids, revisions, confirm: true });
    if (allowedIds(done).length === ids.length) onClose();
    else setOutcome(done);
  }

  if (outcome) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Refusals of={outcome} lead={(count) => t.partlyDone(outcome.results.length - count, count)} />
        <DialogButtons dismiss={t.close} />
      </Dialog>
    );
  }
  return (
    <Dialog title={title} hint={t.consequences[order.action]} onClose={onClose}>
      <Loaded from={quote}>
        {(quoted) => (
          <>
            <p className="figure" role="status">
              {t.costOfAction} <strong>{money(quoted.cost.estimated, quoted.cost.currency)}</strong>
            </p>
            {quoted.cost.newSpending > 0 && quoted.cost.lostAttempts > 0 && (
              <p className="muted">
                {t.newSpending} {money(quoted.cost.newSpending, quoted.cost.currency)} · {t.lostAttempts}{" "}
                {money(quoted.cost.lostAttempts, quoted.cost.currency)}
              </p>
            )}
            <Refusals of={quoted} lead={t.leftOut} />
            {hasty > 0 && (
              <p className="notice" role="alert">
                {t.mayStillCome(t.jobCount(hasty))}
              </p>
            )}
          </>
        )}
      </Loaded>
      {(order.action === "resend" || order.action === "abandon") && (
        <>
          <label className="check">
            <input type="checkbox" checked={notBilled} onChange={({ target }) => setNotBilled(target.checked)} />
            {t.notBilled}
          </label>
          <label className="check">
            <input type="checkbox" checked={writeOff} onChange={({ target }) => setWriteOff(target.checked)} />
            {t.doNotCharge}
          </label>
        </>
      )}
      <Alert error={error} />
      <DialogButtons>
        <button className="primary" disabled={busy || ids.length === 0} onClick={() => run(confirm)}>
          {t.actions[order.action]} {quote.data && t.jobCount(ids.length)}
        </button>
      </DialogButtons>
    </Dialog>
  );
}

function Refusals({ of, lead }: { of: BulkResults; lead: (count: number) => string }): ReactNode {
  const reasons = of.results.flatMap(({ problem }) => problem?.detail ?? []);
  if (reasons.length === 0) return null;
  return (
    <div className="notice" role="alert">
      <strong>{lead(reasons.length)}</strong>
      {[...new Set(reasons)].map((reason) => (
        <p key={reason}>{reason}</p>
      ))}
    </div>
  );
}
