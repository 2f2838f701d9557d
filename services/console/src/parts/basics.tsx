import { type ReactNode, useEffect, useId, useRef } from "react";
import type { Live } from "../api.ts";
import { t } from "../words/index.ts";

interface Titled {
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
          <h1>{title}</h1>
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

export function Dialog({ title, hint, onClose, children }: Titled & { onClose: () => void }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <div className="stack">
        <div>
          <h2 id={id}>{title}</h2>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {children}
      </div>
    </dialog>
  );
}

/** Closing through the element gives the focus back to whatever opened it. */
export function DialogButtons({ dismiss = t.back, children }: { dismiss?: string; children?: ReactNode }): ReactNode {
  return (
    <div className="buttons end">
      <button type="button" onClick={({ currentTarget }) => currentTarget.closest("dialog")?.close()}>
        {dismiss}
      </button>
      {children}
    </div>
  );
}

export function Alert({ error }: { error: Error | undefined }): ReactNode {
  return (
    error && (
      <p role="alert" className="notice bad">
        {error.message}
      </p>
    )
  );
}

/** What was last loaded stays on show beneath an error. */
export function Loaded<T>({
  from: { data, error },
  children,
}: {
  from: Live<T>;
  children: (data: T) => ReactNode;
}): ReactNode {
  return (
    <>
      <Alert error={error} />
      {data ? children(data) : !error && <p className="empty">{t.loading}</p>}
    </>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Options({ names }: { names: Record<string, string> }): ReactNode {
  return Object.entries(names).map(([value, name]) => (
    <option key={value} value={value}>
      {name}
    </option>
  ));
}
