import { Fragment, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { t } from "../words/index.ts";
import { Heading, type Titled } from "./basics.tsx";

let show: (dialog: ReactNode) => void;
let dialogsOpened = 0;

/** A dialog keeps what it was given when it opened, however the page behind it refreshes. It replaces any other. */
export const openDialog = (dialog: ReactNode): void => show(<Fragment key={++dialogsOpened}>{dialog}</Fragment>);

/** Opens a dialog for an answer that may come late, unless another page or dialog has come up, such as a new key's. */
export function openerForAnswer(): typeof openDialog {
  const number = dialogsOpened;
  return (dialog) => void (number === dialogsOpened && openDialog(dialog));
}

/** Closes the dialog that calls this hook. An answer that comes late must not close the next one. */
export function useClose(): () => void {
  const [number] = useState(dialogsOpened);
  return () => void (number === dialogsOpened && show(undefined));
}

/** Each page has a host of its own. */
export function DialogHost(): ReactNode {
  const [dialog, setDialog] = useState<ReactNode>();
  useEffect(() => {
    show = setDialog;
    dialogsOpened++;
  }, []);
  return dialog;
}

/** One dialog may follow another, and the focus then goes back to what opened the first. */
let opener: HTMLElement | undefined;

/** The action may have removed or disabled the button that began it. */
function giveFocusBack(): void {
  if (document.querySelector("dialog[open]")) return;
  const target = opener?.isConnected && !opener.matches(":disabled") ? opener : document.querySelector("h1");
  target?.focus({ preventScroll: true });
  opener = undefined;
}

/** `tools` is the button that confirms it, if there is something to confirm. */
export function Dialog({ title, hint, tools, onClose, children }: Titled & { onClose?: () => void }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const close = useClose();
  useEffect(() => {
    if (document.activeElement !== document.body) opener ??= document.activeElement as HTMLElement;
    dialog.current?.showModal();
    return () => queueMicrotask(giveFocusBack);
  }, []);
  return (
    <dialog ref={dialog} className="stack" aria-labelledby={id} onClose={() => [close(), onClose?.()]}>
      <Heading hint={hint}>
        <h2 id={id}>{title}</h2>
      </Heading>
      {children}
      <div className="buttons end">
        <button onClick={() => dialog.current?.close()}>{tools ? t.back : t.close}</button>
        {tools}
      </div>
    </dialog>
  );
}
