/** A budget or a list is saved whole, so what a person changed in one is laid over it as it now stands. */
import { type Budget, canonicalJson } from "@onetake/contracts";

type Maybe<T> = T | null | undefined;

const plain = (value: unknown): string => canonicalJson(Array.isArray(value) ? value.toSorted() : (value ?? null));

/** The fields that differ from what the form first showed. Someone else may have changed the others meanwhile. */
export function changesIn<Fields extends object>(typed: Fields, shown: NoInfer<Fields>): Partial<Fields> {
  const changed = Object.entries(typed).filter(([name, value]) => plain(value) !== plain(shown[name as keyof Fields]));
  return Object.fromEntries(changed) as Partial<Fields>;
}

export function mergeBudget(typed: Budget | null, shown: Maybe<Budget>, current: Maybe<Budget>): Budget | null {
  const capOf = (name: "maxCost" | "maxJobs"): number | undefined =>
    typed?.[name] === shown?.[name] ? current?.[name] : typed?.[name];
  const [maxCost, maxJobs] = [capOf("maxCost"), capOf("maxJobs")];
  const chosen = typed?.period === (shown?.period ?? "month") ? undefined : typed?.period;
  const period = chosen ?? current?.period ?? typed?.period;
  return period && (maxCost ?? maxJobs) !== undefined ? { period, maxCost, maxJobs } : null;
}

/** No list allows everything. */
export function mergeList<T>(typed: T[], shown: Maybe<T[]>, current: Maybe<T[]>): T[] {
  if (!current) return typed;
  const wasAllowed = (each: T): boolean => shown?.includes(each) ?? true;
  const kept = current.filter((each) => typed.includes(each) || !wasAllowed(each));
  return [...new Set([...kept, ...typed.filter((each) => !wasAllowed(each))])];
}
