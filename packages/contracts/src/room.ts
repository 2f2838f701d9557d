import { z } from "zod";

export const Room = z.object({
  usedBytes: z.number(),
  limitBytes: z.number(),
  isLow: z.boolean().describe("It is time to make room"),
});
export type Room = z.infer<typeof Room>;

export const Rooms = z.object({
  redis: Room.nullable().describe("Null where Redis tells neither its maxmemory nor its machine's memory"),
  disk: Room.nullable().describe("Null where files are kept in a bucket"),
});
export type Rooms = z.infer<typeof Rooms>;

export function formatBytes(bytes: number): string {
  const [amount, unit] = bytes < 1e6 ? [bytes / 1e3, "kB"] : bytes < 1e9 ? [bytes / 1e6, "MB"] : [bytes / 1e9, "GB"];
  return `${amount.toLocaleString("en", { maximumFractionDigits: 1 })} ${unit}`;
}
