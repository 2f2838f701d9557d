import { z } from "zod";
import { DoubtCause } from "./receipt.ts";

const stake = {
  jobs: z.int().min(0),
  atStake: z.number().describe("The estimate of the calls in doubt"),
};

export const UncertainJobs = z.object({
  currency: z.string(),
  causes: z
    .array(z.object({ cause: DoubtCause, ...stake }))
    .describe("The jobs that need a person, with the most money first"),
  settling: z.object(stake).describe("The jobs whose results Onetake is still listening or looking for"),
});
export type UncertainJobs = z.infer<typeof UncertainJobs>;

/** A result in a provider's history that may be a call's, and that Onetake will not take on its own word. */
export const Candidate = z.object({
  id: z.string().describe("The provider's own name for it"),
  madeAt: z.string(),
  reason: z.string().describe("Why it was not adopted"),
});
export type Candidate = z.infer<typeof Candidate>;

export const Evidence = z.object({
  calls: z
    .array(
      z.object({
        call: z.int().min(1),
        provider: z.string(),
        cause: DoubtCause.nullable().describe(
          "Null for a call that is paid for, and whose file could not be fetched or was bad audio",
        ),
        atStake: z.number(),
        sentAt: z.string().nullable(),
        clientRequestId: z.string().nullable(),
        traceId: z.string().nullable(),
        replyUrl: z
          .string()
          .nullable()
          .describe("The reply that could not be read, or held bad audio. It takes the admin key"),
        candidates: z.array(Candidate),
      }),
    )
    .describe("The calls that may be paid for and have no result"),
});
export type Evidence = z.infer<typeof Evidence>;

export const Adoption = z.strictObject({
  call: z.int().min(1).default(1),
  candidate: z.string().describe("The `id` of one of the call's candidates"),
});
