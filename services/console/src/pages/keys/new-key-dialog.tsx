import type { CreatedKey } from "@onetake/contracts";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Dialog, DialogButtons } from "../../parts/dialog.tsx";
import { t } from "../../words/index.ts";

/** Shows a key for the only time. A first try to leave without having copied it brings a warning. */
export function NewKeyDialog({ created, onClose }: { created: CreatedKey; onClose: () => void }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  const [isWarned, setWarned] = useState(false);

  // An entry of its own in the history lets a first Back end here, and bring the warning.
  useEffect(() => history.pushState(history.state, ""), []);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("popstate", isCopied || isWarned ? onClose : () => setWarned(true), listening);
    if (!isCopied) addEventListener("beforeunload", (event) => event.preventDefault(), listening);
    return () => listening.abort();
  });

  function copy(): void {
    field.current?.select();
    // `navigator.clipboard` is missing from pages served over plain HTTP.
    document.execCommand("copy");
  }

  // A dialog that has closed cannot be kept open, so it is opened anew under another key.
  return (
    <Dialog
      key={`${isWarned}`}
      title={created.name}
      hint={t.shownOnce}
      onClose={isCopied || isWarned ? onClose : () => setWarned(true)}
    >
      <div className="spread">
        <input
          ref={field}
          readOnly
          aria-label={t.key}
          value={created.key}
          onFocus={({ target }) => target.select()}
          onCopy={() => setCopied(true)}
        />
        <button className="primary" onClick={copy}>
          {isCopied ? t.copied : t.copy}
        </button>
      </div>
      {isWarned && !isCopied && (
        <p className="notice" role="alert">
          {t.notCopied}
        </p>
      )}
      <DialogButtons dismiss={t.close} />
    </Dialog>
  );
}
