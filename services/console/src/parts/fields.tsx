/** Controls with their labels. Each takes its element's own attributes too. */
import type { ComponentProps, ReactNode } from "react";

interface Labelled<Value = string> {
  label: string;
  onValue?: (value: Value) => void;
}

function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Input({ label, onValue, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field label={label}>
      <input onChange={({ target }) => onValue?.(target.value)} {...input} />
    </Field>
  );
}

export function TextArea({ label, ...area }: { label: string } & ComponentProps<"textarea">): ReactNode {
  return (
    <Field label={label}>
      <textarea {...area} />
    </Field>
  );
}

interface SelectProps extends Labelled, ComponentProps<"select"> {
  /** Gives each value its words. */
  names: Record<string, string>;
  /** The words for an empty value, which then comes first. */
  blank?: string;
}

export function Select({ label, names, blank, onValue, ...select }: SelectProps): ReactNode {
  return (
    <Field label={label}>
      <select onChange={({ target }) => onValue?.(target.value)} {...select}>
        {blank !== undefined && <option value="">{blank}</option>}
        {Object.entries(names).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function Check({
  label,
  className = "",
  onValue,
  ...input
}: Labelled<boolean> & ComponentProps<"input">): ReactNode {
  return (
    <label className={`check ${className}`}>
      <input type="checkbox" onChange={({ target }) => onValue?.(target.checked)} {...input} />
      {label}
    </label>
  );
}
