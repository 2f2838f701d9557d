import { BookPlan } from "@onetake/contracts";
import { useEffect, useId, useRef } from "react";
import useSWR from "swr";
import { type Query, request, withQuery } from "../../../api.ts";

/** Reading a long book takes the service a while, so it rests this many times as long before it is asked again. */
const REST = 5;
const SHORTEST_REST_MS = 1_000;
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
  const { data, error, isLoading, isValidating, mutate } = useSWR<BookPlan, Error>(useId() + path, load, {
    keepPreviousData: true,
    shouldRetryOnError: false,
  });
  const isBusy = [...(data?.chapters ?? []), data?.join].some((each) => each?.job?.status === "Pending");
  useEffect(() => {
    const restMs = Math.min(Math.max(SHORTEST_REST_MS, REST * tookMs.current), LONGEST_REST_MS);
    const timer = isBusy && !isValidating ? setInterval(() => void mutate(), restMs) : undefined;
    return () => clearInterval(timer);
  }, [isBusy, isValidating, mutate]);
  return { plan: data, error, isFresh: !isLoading && !error };
}
