import type { ReactNode } from "react";
import { t } from "../words/index.ts";

/** Offers what has come while a list was held still. It floats, so that it moves no row itself. */
export function Arrivals({ count, onShow }: { count: number; onShow: () => void }): ReactNode {
  return (
    count > 0 && (
      <button className="primary arrivals" onClick={onShow}>
        {t.showArrivals(count)}
      </button>
    )
  );
}
