/** What a page remembers of how it was left. */
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";

/** Kept in the history entry, so that it outlasts a reload, and coming back from a job. */
export function useFilters<Filters>(initial: Filters): [Filters, (filters: Filters) => void] {
  const [location, navigate] = useLocation();
  return [useHistoryState<Filters | null>() ?? initial, (state) => navigate(location, { state, replace: true })];
}

const kept = new Map<string, unknown>();

/** State that outlasts a visit to another page. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [, setWrites] = useState(0);
  const keep = (value: Value): void => {
    kept.set(name, value);
    setWrites((count) => count + 1);
  };
  return [kept.has(name) ? (kept.get(name) as Value) : initial, keep];
}

export interface StillList<Rows> {
  shown: Rows | undefined;
  /** For the element that holds the rows. */
  pointerProps: { onPointerMove: () => void; onPointerLeave: () => void };
  /** Shows the rows as they now are, even under the pointer. */
  catchUp: () => void;
}

/**
 * Rows must not move while someone is choosing among them. Under the pointer nothing changes. While any row is ticked,
 * nothing is added, and `withoutGone` may take out those that have been dealt with.
 */
export function useStill<Rows>(
  name: string,
  live: Rows | undefined,
  hasTicks: boolean,
  withoutGone: (held: Rows, live: Rows) => Rows = (held) => held,
): StillList<Rows> {
  const [isPointedAt, setPointedAt] = useState(false);
  const [, setCatchUps] = useState(0);
  const held = hasTicks || isPointedAt ? (kept.get(name) as Rows | undefined) : undefined;
  const shown = held && live && !isPointedAt ? withoutGone(held, live) : (held ?? live);
  useEffect(() => void kept.set(name, shown));
  function catchUp(): void {
    kept.delete(name);
    setPointedAt(false);
    setCatchUps((count) => count + 1);
  }
  const pointerProps = { onPointerMove: () => setPointedAt(true), onPointerLeave: () => setPointedAt(false) };
  return { shown, pointerProps, catchUp };
}

const TYPING_PAUSE_MS = 400;

export function useOnceTyped(text: string): string {
  const [typed, setTyped] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setTyped(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return typed;
}
