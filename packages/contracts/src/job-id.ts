import { z } from "zod";

export const JobId = z.string().regex(/^job_[0-9A-Z]{26}$/, "must be a job ID, such as job_01JG…");
