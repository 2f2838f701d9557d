import type { Quote } from "@onetake/contracts";
import type { ReactNode } from "react";
import { money } from "../../format.ts";
import { t } from "../../words/index.ts";

interface OfferProps {
  /** What there is to do. */
  words: string;
  cost?: Quote["cost"];
  /** The button that buys it. */
  children: ReactNode;
}

/** The next step of an episode or a book, with its price. */
export function Offer({ words, cost, children }: OfferProps): ReactNode {
  return (
    <div className="spread">
      <div aria-live="polite">
        {words} {cost && "· "}
        {cost && <strong>{money(cost.estimated, cost.currency)}</strong>}
        {cost && cost.saved > 0 && <p className="muted">{t.studio.saves(money(cost.saved, cost.currency))}</p>}
      </div>
      {children}
    </div>
  );
}
