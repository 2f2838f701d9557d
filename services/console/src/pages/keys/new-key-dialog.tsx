import type { CreatedKey } from "@onetake/contracts";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Dialog, openDialog, useClose } from "../../parts/dialog.tsx";
import { Caution } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";

/** Shows a key for the only time. A first try to leave without having copied it opens it anew, with a warning. */
export function NewKeyDialog({ created, isWarned }: { created: CreatedKey; isWarned?: boolean }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  const close = useClose();
  const leave = (): void => (isCopied || isWarned ? close() : openDialog(<NewKeyDialog created={created} isWarned />));

  // An entry of its own in the history lets a first Back end here, and bring the warning.
  useEffect(() => void (isWarned || history.pushState(history.state, "")), [isWarned]);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("popstate", leave, listening);
    if (!isCopied) addEventListener("beforeunload", (event) => event.preventDefault(), listening);
    return () => listening.abort();
  });

  function copy(): void {
    field.current?.select();
    // `navigator.clipboard` is missing from pages served over plain HTTP.
    document.execCommand("copy");
  }

  return (
    <Dialog title={created.name} hint={t.shownOnce} onClose={leave}>
      <div className="spread" onCopy={() => setCopied(true)}>
        <input ref={field} readOnly aria-label={t.key} value={created.key} onFocus={({ target }) => target.select()} />
        <button className="primary" onClick={copy}>
          {isCopied ? t.copied : t.copy}
        </button>
      </div>
      {isWarned && !isCopied && <Caution>{t.notCopied}</Caution>}
    </Dialog>
  );
}
