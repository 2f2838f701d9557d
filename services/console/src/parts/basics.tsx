import { type ComponentProps, type ReactNode, useEffect, useId } from "react";
import type { Live } from "../live.ts";
import { t } from "../words/index.ts";
import { Alert } from "./messages.tsx";

export interface Titled {
  title: string;
  hint?: string;
  tools?: ReactNode;
  children?: ReactNode;
}

export function Heading({ hint, tools, children }: Omit<Titled, "title">): ReactNode {
  return (
    <div className="heading">
      <div>
        {children}
        {hint && <p className="muted">{hint}</p>}
      </div>
      {tools}
    </div>
  );
}

export function Page({ title, children, ...heading }: Titled): ReactNode {
  useEffect(() => {
    document.title = `${title} · Onetake`;
  }, [title]);
  return (
    <>
      <Heading {...heading}>
        <h1 tabIndex={-1}>{title}</h1>
      </Heading>
      {children}
    </>
  );
}

export function Card({ title, children, ...heading }: Titled): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <Heading {...heading}>
        <h2 id={id}>{title}</h2>
      </Heading>
      {children}
    </section>
  );
}

/** Stands above what is being loaded, so that what was last loaded stays on show beneath an error. */
export function Loading({ of: { data, error } }: { of: Live<unknown> }): ReactNode {
  return error ? <Alert error={error} /> : !data && <p className="empty">{t.loading}</p>;
}

export function Badges({ of }: { of: string[] }): ReactNode {
  return (
    <p className="badges">
      {of.map((text) => (
        <span key={text} className="badge">
          {text}
        </span>
      ))}
    </p>
  );
}

export function Meter({ isHigh, children, ...bar }: { isHigh: boolean } & ComponentProps<"progress">): ReactNode {
  return (
    <label className="meter grow">
      <span className="spread">{children}</span>
      <progress {...bar} className={isHigh ? "nearly-spent" : undefined} />
    </label>
  );
}
