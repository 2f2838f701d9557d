import type { ComponentProps, ReactNode } from "react";
import { useChange } from "../live.ts";
import { Alert } from "./messages.tsx";

interface ActionProps<Result> extends ComponentProps<"button"> {
  work: () => Promise<Result>;
  /** Is called once the page has reloaded its data. */
  onDone?: (result: Result) => void;
}

/** A button that makes a change. It waits while that goes on, and says why it failed. */
export function Action<Result>({ work, onDone, disabled, ...button }: ActionProps<Result>): ReactNode {
  const { busy, error, run } = useChange();
  return (
    <>
      <button {...button} disabled={busy || disabled} onClick={() => run(work, onDone)} />
      <Alert error={error} />
    </>
  );
}
