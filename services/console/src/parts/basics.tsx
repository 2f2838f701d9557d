import { type ReactNode, useEffect, useId } from "react";
import type { Live } from "../live.ts";
import { t } from "../words/index.ts";
import { Alert } from "./messages.tsx";

export interface Titled {
  title: string;
  hint?: string;
  tools?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, hint, tools, children }: Titled): ReactNode {
  useEffect(() => {
    document.title = `${title} · Onetake`;
  }, [title]);
  return (
    <>
      <div className="heading">
        <div>
          <h1 tabIndex={-1}>{title}</h1>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {tools}
      </div>
      {children}
    </>
  );
}

export function Card({ title, hint, tools, children }: Titled): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="heading">
        <div>
          <h2 id={id}>{title}</h2>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {tools}
      </div>
      {children}
    </section>
  );
}

/** What was last loaded stays on show beneath an error. */
export function Loaded<T>({ from, children }: { from: Live<T>; children: (data: T) => ReactNode }): ReactNode {
  const { data, error } = from;
  return (
    <>
      <Alert error={error} />
      {data ? children(data) : !error && <p className="empty">{t.loading}</p>}
    </>
  );
}
