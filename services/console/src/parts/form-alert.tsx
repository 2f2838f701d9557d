import { type ReactNode, useEffect, useRef } from "react";
import { Refusal } from "../api.ts";
import { t } from "../words/index.ts";
import { Alert } from "./messages.tsx";

/** A mistake in the form's field of this name. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** A form names its fields by the last part of their paths in the request. */
const fieldOf = (error?: Error): string | undefined =>
  error instanceof Refusal
    ? error.problem.errors?.[0]?.path.split(".").at(-1)
    : (error as FieldError | undefined)?.field;

/** Says why a form was refused, where the person is looking, and marks the field that is at fault. */
export function FormAlert({ error }: { error?: Error }): ReactNode {
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const field = place.current?.closest("form")?.elements.namedItem(fieldOf(error) ?? "");
    place.current?.scrollIntoView({ block: "nearest" });
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
    const label = field.labels?.[0]?.firstChild?.textContent ?? "";
    field.setCustomValidity(error instanceof FieldError ? error.message : t.checkField(label));
    field.reportValidity();
    // Another field may be what the person changes.
    field.form?.addEventListener("input", () => field.setCustomValidity(""), { once: true });
  }, [error]);
  return (
    error && (
      <div ref={place} className="form-alert">
        <Alert error={error} />
      </div>
    )
  );
}
