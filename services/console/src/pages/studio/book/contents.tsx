import type { BookPlan } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { decimalsFor, dotted, money } from "../../../format.ts";
import { Status } from "../../../parts/job-parts.tsx";
import { List, Row } from "../../../parts/lists.tsx";
import { ProblemText } from "../../../parts/messages.tsx";
import { t } from "../../../words/index.ts";

/** Each chapter with its price or its job, and then what no voice will say. */
export function Contents({ plan: { chapters, cost, unread } }: { plan: BookPlan }): ReactNode {
  const decimals = decimalsFor(chapters.map(({ price = 0 }) => price));
  return (
    <>
      <List title={t.book.chapters}>
        {chapters.map(({ number, title, chars, isChosen, price, job, refusal }) => (
          <Row
            key={number}
            className={isChosen ? "" : "muted"}
            title={<p className="clipped">{dotted(number, title)}</p>}
            note={refusal && <ProblemText problem={refusal} />}
          >
            <span className="muted">{t.book.length(chars)}</span>
            <span className="amount">
              {price !== undefined && money(price, cost.currency, decimals)}
              {job && (
                <Link href={`/jobs/${job.id}`}>
                  <Status job={job} />
                </Link>
              )}
            </span>
          </Row>
        ))}
      </List>
      <List title={t.book.notRead}>
        {unread.map(({ reason, chars, examples }) => (
          <Row key={reason} title={t.book.unread[reason]} note={<p className="clipped">{dotted(...examples)}</p>}>
            <span className="muted">{t.book.length(chars)}</span>
          </Row>
        ))}
      </List>
    </>
  );
}
