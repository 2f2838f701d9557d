/** A row of a sheet: what it asks for, what is wrong with it, and what came of it. */
import type { ImageFormat, JobRequestInput, Receipt } from "@onetake/contracts";

export interface Item {
  row: number;
  /** The file's name without its extension. */
  stem: string;
  /** How a picture is to be saved. Changing it buys nothing. */
  picture?: { extension: string; format: ImageFormat };
  request: Extract<JobRequestInput, { kind: "speech" | "image" }>;
}

export interface RowProblem {
  row: number;
  message: string;
}

/** A line of the manifest, and of `--json`. */
export interface RowResult {
  row: number;
  name: string;
  /** Set once the file is in the folder. */
  file?: string;
  status: Receipt["status"];
  message?: string;
  nextAction?: Receipt["nextAction"];
  duration?: number;
  width?: number;
  height?: number;
  /** Of rows that share a job, only the first shows its charge, so that the column adds up. */
  charged?: number;
  currency?: string;
  jobId?: string;
  requestId: string;
  sha256?: string;
  text?: string;
  voice?: string;
  prompt?: string;
  title?: string;
}
