import { type ReactNode, type SubmitEvent, useId } from "react";
import { useChange } from "../live.ts";
import { t } from "../words/index.ts";
import type { Titled } from "./basics.tsx";
import { Dialog, useClose } from "./dialog.tsx";
import { FormAlert } from "./form-alert.tsx";

export const textIn = (form: FormData, name: string): string => (form.get(name) as string | null) ?? "";

interface FormProps<Result> extends Titled {
  verb?: string;
  onSubmit: (form: FormData) => Result | Promise<Result>;
  /** Is called once the change is made and the page has reloaded its data. */
  onSaved?: (result: Result) => void;
}

/** A form's `action` would empty its fields even when it is refused. */
export function fieldsOf(event: SubmitEvent<HTMLFormElement>): FormData {
  event.preventDefault();
  return new FormData(event.currentTarget);
}

export function FormDialog<Result>({ verb, onSubmit, onSaved, children, ...heading }: FormProps<Result>): ReactNode {
  const { busy, error, run } = useChange();
  const [id, close] = [useId(), useClose()];
  const conclude = (result: Result): unknown => [close(), onSaved?.(result)];
  const submit = (form: FormData): void => run(async () => onSubmit(form), conclude);
  const button = (
    <button form={id} className="primary" disabled={busy}>
      {verb ?? t.save}
    </button>
  );
  return (
    <Dialog {...heading} tools={button}>
      <form id={id} className="stack" onSubmit={(event) => submit(fieldsOf(event))}>
        {children}
        <FormAlert error={error} />
      </form>
    </Dialog>
  );
}
