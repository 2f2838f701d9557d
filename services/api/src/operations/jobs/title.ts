import type { JobWithInput } from "@onetake/ledger";
import { KINDS } from "@onetake/kinds";
import { openingOf } from "@onetake/manuscript";
import { z } from "zod";

const Titled = z.object({ title: z.string().optional(), tags: z.object({ title: z.string().optional() }).optional() });

/** What people know a job by. */
export function titleOf({ job, input }: JobWithInput): string {
  const { title, tags } = Titled.safeParse(input).data ?? {};
  const words = input?.[KINDS[job.kind].view.wordsField];
  return title ?? tags?.title ?? (typeof words === "string" ? openingOf(words) : "");
}
