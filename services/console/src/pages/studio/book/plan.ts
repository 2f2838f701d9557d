import { BookPlan } from "@onetake/contracts";
import { useCallback, useId, useRef } from "react";
import useSWR from "swr";
import { type Query, request, withQuery } from "../../../api.ts";
import { REFRESH_MS } from "../../../live.ts";

/** Reading a long book takes the service a while, so it rests this many times as long before it is asked again. */
const REST = 5;
const LONGEST_REST_MS = 15_000;

/** The service keeps nothing of the file, so each question sends it again. */
export function useBookPlan(file: File, query: Query): { plan?: BookPlan; error?: Error; isFresh: boolean } {
  const path = withQuery("admin/books/plan", { ...query, name: file.name });
  const tookMs = useRef(0);
  async function load(): Promise<BookPlan> {
    const began = performance.now();
    const plan = await request("POST", path, BookPlan, file);
    tookMs.current = performance.now() - began;
    return plan;
  }
  // SWR begins its wait anew whenever this function is another.
  const refreshInterval = useCallback((plan?: BookPlan): number => {
    const isBusy = [...(plan?.chapters ?? []), plan?.join].some((each) => each?.job?.status === "Pending");
    return isBusy ? Math.min(Math.max(REFRESH_MS, REST * tookMs.current), LONGEST_REST_MS) : 0;
  }, []);
  const { data, error, isLoading } = useSWR<BookPlan, Error>(useId() + path, load, {
    refreshInterval,
    keepPreviousData: true,
    shouldRetryOnError: false,
  });
  return { plan: data, error, isFresh: !isLoading && !error };
}
