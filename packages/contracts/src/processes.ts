import { z } from "zod";

export const ProcessInfo = z.object({
  role: z.enum(["up", "api", "worker", "sender"]),
  host: z.string(),
  pid: z.int(),
  catalogue: z.string().describe("A digest of the catalogue that it runs on"),
});
export type ProcessInfo = z.infer<typeof ProcessInfo>;

export const ProcessList = z.object({
  processes: z.array(ProcessInfo),
  unanswered: z.int().min(0).describe("Processes that are connected to Redis, and did not answer in time"),
});
export type ProcessList = z.infer<typeof ProcessList>;

/** What an API asks of every process. `check` reads the catalogue's file, and `apply` takes up what the same `reload` checked. */
export type ProcessQuestion = { action: "report" } | { action: "check" | "apply"; reload: string };

export type ProcessAnswer = ProcessInfo & { fault?: string };

export const cataloguesDiffer = (processes: { catalogue: string }[]): boolean =>
  new Set(processes.map(({ catalogue }) => catalogue)).size > 1;
