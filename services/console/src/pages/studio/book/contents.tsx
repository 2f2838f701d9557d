import type { BookPlan } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { decimalsFor, money } from "../../../format.ts";
import { Card } from "../../../parts/basics.tsx";
import { Status } from "../../../parts/job-parts.tsx";
import { ProblemText } from "../../../parts/messages.tsx";
import { t } from "../../../words/index.ts";

/** Each chapter with its price or its job, and then what no voice will say. */
export function Contents({ plan: { chapters, cost, unread } }: { plan: BookPlan }): ReactNode {
  const decimals = decimalsFor(chapters.map(({ price = 0 }) => price));
  return (
    <>
      <Card title={t.book.chapters}>
        <ul>
          {chapters.map(({ number, title, chars, isChosen, price, job, refusal }) => (
            <li key={number} className={isChosen ? "row" : "row muted"}>
              <div className="grow">
                <p className="clipped">
                  <span className="muted">{number}</span> {title}
                </p>
                {refusal && <ProblemText problem={refusal} />}
              </div>
              <span className="muted">{t.book.length(chars)}</span>
              <span className="amount">
                {price !== undefined && money(price, cost.currency, decimals)}
                {job && (
                  <Link href={`/jobs/${job.id}`}>
                    <Status job={job} />
                  </Link>
                )}
              </span>
            </li>
          ))}
        </ul>
      </Card>
      {unread.length > 0 && (
        <Card title={t.book.notRead}>
          <ul>
            {unread.map(({ reason, chars, examples }) => (
              <li key={reason} className="row">
                <div className="grow">
                  {t.book.unread[reason]}
                  <p className="clipped muted">{examples.join(" · ")}</p>
                </div>
                <span className="muted">{t.book.length(chars)}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
