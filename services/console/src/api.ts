/** Every address is relative to /admin/, so the console works under any sub-path. */
import type { AdminJobPage, KeyInfo, ModelList, Output, ProblemDocument } from "@onetake/contracts";
import { useState } from "react";
import useSWR, { mutate, type SWRResponse } from "swr";
import { t } from "./words/index.ts";

const REFRESH_MS = 3_000;

export type Live<T> = SWRResponse<T, Error>;

export async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const response = await fetch(`../v1/${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => undefined);
  if (response?.status === 401) location.assign("sign-in");
  if (!response?.headers.get("content-type")?.includes("json")) throw new Error(t.unreachable);
  if (!response.ok) throw new Error(((await response.json()) as ProblemDocument).detail);
  return (await response.json()) as T;
}

/** A resource that keeps itself up to date while the page is in view. Empty parameters are left out. */
export function useLive<T>(path: string, parameters: Record<string, string | undefined> = {}): Live<T> {
  const query = new URLSearchParams(
    Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  return useSWR<T, Error>(`${path}?${query}`, (address: string) => request<T>("GET", address), {
    refreshInterval: REFRESH_MS,
    dedupingInterval: 500,
    onErrorRetry: (_error, _key, _config, retry) => void setTimeout(() => void retry(), REFRESH_MS),
  });
}

export const useJobs = (filter: Record<string, string | undefined>): Live<AdminJobPage> =>
  useLive("admin/jobs", filter);
export const useKeys = (): Live<{ keys: KeyInfo[] }> => useLive("admin/keys");
export const useModels = (): Live<ModelList> => useLive("models");

export function useKeyName(): (keyId: string) => string {
  const keys = useKeys().data?.keys;
  return (keyId) => keys?.find(({ id }) => id === keyId)?.name ?? keyId;
}

interface Change {
  busy: boolean;
  error: Error | undefined;
  run: (work: () => Promise<unknown>) => void;
}

/** Runs a change, then reloads whatever is on show. */
export function useChange(): Change {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const run: Change["run"] = (work) => {
    setBusy(true);
    setError(undefined);
    void work()
      .then(() => mutate((key) => typeof key === "string"))
      .catch(setError)
      .finally(() => setBusy(false));
  };
  return { busy, error, run };
}

/** The public URL may name another host than the one in the address bar, and the page loads nothing from elsewhere. */
export const fileAddress = ({ url }: Output): string => `..${url.slice(url.lastIndexOf("/files/"))}`;

/** `randomUUID` is missing from pages served over plain HTTP. */
export const newRequestId = (prefix: string): string =>
  `${prefix}-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`;
