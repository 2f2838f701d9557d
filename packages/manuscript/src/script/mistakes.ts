import { type FieldError, Problem, type ScriptReason } from "@onetake/contracts";

/** Its message continues a sentence that starts with "script". The rest lets a program say it in other words. */
export interface Mistake extends Omit<FieldError, "path"> {
  reason: ScriptReason;
}

export const errorOf = (mistake: Mistake): FieldError => ({ path: "script", ...mistake });

export const scriptProblem = (reason: ScriptReason, message: string, line?: number): Problem =>
  Problem.ofFields([errorOf({ reason, message, line })]);
