/** Every address is relative to /admin/, so the console works under any sub-path. */
import { type Output, type ProblemCode, ProblemDocument, Receipt, UploadedFile } from "@onetake/contracts";
import type { z } from "zod";
import { t } from "./words/index.ts";

/** A service that is frozen keeps the connection open. A change gets longer, since a check waits 20 s for a worker. */
const READ_TIMEOUT_MS = 6_000;
const CHANGE_TIMEOUT_MS = 30_000;

export class Refusal extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.detail);
  }
}

export const isRefusal = (error: unknown, code: ProblemCode): boolean =>
  error instanceof Refusal && error.problem.code === code;

/** Whether the service gave no answer of its own, so that the same request may work later. */
export const isOutage = (error: unknown): boolean => !(error instanceof Refusal) || error.problem.status >= 500;

export async function request<Reply>(
  method: string,
  path: string,
  schema: z.ZodType<Reply>,
  body?: object,
): Promise<Reply> {
  const isFile = body instanceof Blob;
  let response: Response;
  let json: unknown;
  try {
    response = await fetch(`../v1/${path}`, {
      method,
      headers: { "Content-Type": "application/json" },
      body: isFile ? body : JSON.stringify(body),
      signal: isFile ? undefined : AbortSignal.timeout(method === "GET" ? READ_TIMEOUT_MS : CHANGE_TIMEOUT_MS),
    });
    json = await response.json();
  } catch {
    throw new Error(t.unreachable);
  }
  if (response.status === 401) location.assign(`sign-in${location.hash}`);
  if (!response.ok) {
    const problem = ProblemDocument.safeParse(json).data;
    throw problem ? new Refusal(problem) : new Error(t.unreachable);
  }
  const reply = schema.safeParse(json);
  if (!reply.success) throw new Error(t.unreadable, { cause: reply.error });
  return reply.data;
}

export type Query = Record<string, string | undefined>;

/** Empty parameters are left out. */
export const withQuery = (path: string, parameters: Query): string =>
  `${path}?${new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;

/** The public URL may name another host than the one in the address bar, and the page loads nothing from elsewhere. */
export const fileAddress = ({ url }: Output): string => `..${url.slice(url.lastIndexOf("/files/"))}`;

export const PICTURE_TYPES = "image/png,image/jpeg,image/webp";

export const extensionOf = ({ url }: Output): string => url.slice(url.lastIndexOf("."));

/** `randomUUID` is missing from pages served over plain HTTP. */
export const randomHex = (bytes: number): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Buys just what was quoted. The job keeps its requestId, so confirming again after a lost reply cannot buy twice. */
export const confirmJob = (job: { requestId: string }): Promise<Receipt> =>
  request("POST", "admin/jobs", Receipt, { ...job, confirmExecution: job.requestId });

/** Gives the file's ID. */
export const uploaded = async (file: File): Promise<string> => (await request("POST", "files", UploadedFile, file)).id;
