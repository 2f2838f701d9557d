import { type ReactNode, useEffect, useId, useRef } from "react";
import { t } from "../words/index.ts";
import type { Titled } from "./basics.tsx";

/** One dialog may follow another, and the focus then goes back to what opened the first. */
let opener: HTMLElement | undefined;

/** The action may have removed or disabled the button that began it. */
function giveFocusBack(): void {
  if (document.querySelector("dialog[open]")) return;
  const target = opener?.isConnected && !opener.matches(":disabled") ? opener : document.querySelector("h1");
  target?.focus({ preventScroll: true });
  opener = undefined;
}

export function Dialog({ title, hint, onClose, children }: Titled & { onClose: () => void }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (document.activeElement !== document.body) opener ??= document.activeElement as HTMLElement;
    dialog.current?.showModal();
    return () => queueMicrotask(giveFocusBack);
  }, []);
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
