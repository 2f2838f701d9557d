import { z } from "zod";
import { ProcessInfo } from "./processes.ts";
import { Rooms } from "./room.ts";

export const MissingProviders = z
  .array(z.object({ name: z.string(), backlog: z.int().min(0) }))
  .describe("Providers that calls are waiting for, and that the catalogue no longer has");

/** What only the service can see of itself. It holds no address, path or key. */
export const Diagnosis = z.object({
  hasPrices: z.boolean().describe("Whether anything in the catalogue costs money"),
  redis: z.object({
    majorVersion: z.int(),
    evictionPolicy: z.string().optional(),
    isAppendOnly: z.boolean(),
    isFull: z.boolean().default(false).describe("It is at its maxmemory, and takes no new job"),
    fsync: z.string().optional().describe("Absent where Redis does not tell"),
  }),
  room: Rooms.default({ redis: null, disk: null }),
  missingProviders: MissingProviders.default([]),
  processes: z.array(ProcessInfo.pick({ role: true, catalogue: true })).default([]),
  failedWebhooks: z.int().min(0).default(0).describe("Jobs whose event was given up, or is failing"),
  storageFault: z.string().nullable().describe("Null if a file was written and read back"),
  queues: z.array(
    z.object({ name: z.string(), workers: z.int().min(0).nullable().describe("Null where Redis does not tell") }),
  ),
});
export type Diagnosis = z.infer<typeof Diagnosis>;
