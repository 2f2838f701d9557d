/** Runs a program that the catalogue names, with none of our secrets, and leaves nothing of it running. */
import type { Variables } from "@onetake/config";
import { LIMITS } from "@onetake/contracts";
import { execa } from "execa";
import type { Attempt } from "../../adapter.ts";

const USUAL_VARIABLE = /^(PATH|HOME|USER|TMPDIR|TZ|LANG|LC_\w+|(https?|no)_proxy|(HTTPS?|NO)_PROXY)$/;

/** A proxy's address may hold a password. */
export function environmentOf(variables: Variables, named: string[]): Variables {
  const isUsual = (name: string, value = ""): boolean =>
    USUAL_VARIABLE.test(name) && !(/_proxy$/i.test(name) && value.includes("@"));
  const all = Object.entries({ ...process.env, ...variables });
  return Object.fromEntries(all.filter(([name, value]) => named.includes(name) || isUsual(name, value)));
}

export interface Launch {
  words: string[];
  input: string;
  cwd: string;
  env: Variables;
  /** Otherwise its standard output is dropped. */
  printsResult: boolean;
}

export type Ending = { stdout: Buffer } | { fault: string; hasRun: boolean; timedOut?: boolean };

export async function runProgram(
  { words: [program = "", ...args], input, cwd, env, printsResult }: Launch,
  { deadline, late }: Attempt,
): Promise<Ending> {
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    input,
    encoding: "buffer",
    stdout: printsResult ? "pipe" : "ignore",
    // It may hold the text.
    stderr: "ignore",
    maxBuffer: LIMITS.providerReplyBytes,
    stripFinalNewline: false,
    detached: true,
    reject: false,
  });
  let stoppedFor: string | undefined;
  function endGroup(): void {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // All of it has ended already.
    }
  }
  const stop = (reason: string) => (): void => {
    stoppedFor ??= reason;
    endGroup();
    // A child that has left the group could hold this open for ever.
    child.stdout?.destroy();
  };
  const hangUp = stop("was stopped with the worker");
  const timer = setTimeout(stop("did not end in time"), deadline - Date.now());
  late?.hangUp.addEventListener("abort", hangUp);
  void child.once("exit", endGroup);
  const { failed, stdout, exitCode, signal, code, isMaxBuffer } = await child;
  clearTimeout(timer);
  late?.hangUp.removeEventListener("abort", hangUp);
  if (!child.pid)
    return { fault: code === "ENOENT" ? "is not installed" : `could not be started (${code})`, hasRun: false };
  if (stoppedFor) return { fault: stoppedFor, hasRun: true, timedOut: true };
  if (isMaxBuffer) return { fault: "wrote too much", hasRun: true };
  if (failed) return { fault: signal ? `was ended by ${signal}` : `ended with the code ${exitCode}`, hasRun: true };
  return { stdout: stdout ? Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length) : Buffer.alloc(0) };
}
