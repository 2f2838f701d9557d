/** What a page remembers of how it was left. */
import { useEffect, useReducer, useState } from "react";
import { useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import { z } from "zod";
import type { Query } from "./api.ts";

const StoredFilter = z.record(z.string(), z.string()).catch({});

export type Binding = { value: string; onValue: (value: string) => void };

export interface Filters {
  filter: Query;
  change: (to: Query) => void;
  /** Ties a control to one field. Changing it also sets those `alongside`. */
  bind: (field: string, alongside?: Query) => Binding;
}

/**
 * Kept in the history entry, so that it outlasts a reload, and coming back from a job. On Back, a page sees the entry
 * of the one before it for a moment, so each keeps its filters under its own name.
 */
export function useFilters(name: string): Filters {
  const [location, navigate] = useLocation();
  const filter = StoredFilter.parse(useHistoryState<Record<string, unknown> | null>()?.[name]);
  const change = (to: Query): void => navigate(location, { state: { [name]: { ...filter, ...to } }, replace: true });
  const bind: Filters["bind"] = (field, alongside) => ({
    value: filter[field] ?? "",
    onValue: (value) => change({ ...alongside, [field]: value }),
  });
  return { filter, change, bind };
}

const kept = new Map<string, unknown>();

/** State that outlasts a visit to another page. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const keep = (value: Value): void => {
    kept.set(name, value);
    redraw();
  };
  return [kept.has(name) ? (kept.get(name) as Value) : initial, keep];
}

interface StillList<Rows> {
  shown: Rows | undefined;
  /** For the element that holds the rows. */
  pointerProps: { onPointerMove: () => void; onPointerLeave: () => void };
  /** Shows the rows as they now are, even under the pointer. */
  catchUp: () => void;
}

/** Rows must not move while someone is choosing among them: while any is ticked, or the pointer is over them. */
export function useStill<Rows>(name: string, live: Rows | undefined, hasTicks: boolean): StillList<Rows> {
  const [isPointedAt, setPointedAt] = useState(false);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const shown = (hasTicks || isPointedAt ? (kept.get(name) as Rows | undefined) : undefined) ?? live;
  useEffect(() => {
    kept.set(name, shown);
    return () => void (hasTicks || kept.delete(name));
  });
  function catchUp(): void {
    kept.delete(name);
    setPointedAt(false);
    redraw();
  }
  const pointerProps = { onPointerMove: () => setPointedAt(true), onPointerLeave: () => setPointedAt(false) };
  return { shown, pointerProps, catchUp };
}

export const toggled = (chosen: string[], one: string): string[] =>
  chosen.includes(one) ? chosen.filter((other) => other !== one) : [...chosen, one];

export const TYPING_PAUSE_MS = 400;

export function useOnceTyped(text: string): string {
  const [typed, setTyped] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setTyped(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return typed;
}
