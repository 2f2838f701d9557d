/**
 * Paid calls are held by a child process that does nothing else, so that no stall or crash of other work can lose
 * their replies. It has a session of its own and outlives a parent that is killed, for as long as it has calls out.
 */
import { type ChildProcess, fork } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { SetupError } from "@onetake/input";
import type { WorkerRole } from "@onetake/worker";
import { writeLogLine } from "./logger.ts";
import type { Sources } from "./settings.ts";
import type { Wiring } from "./wiring.ts";

const RESTART_PAUSE_MS = 500;

/** A parent's first message. Any later one is "stop" or "hurry"; the child's only one is "ready". */
export interface SenderSetup {
  sources: Sources;
  redisUrl: string;
  roles: readonly WorkerRole[];
}

interface Sender {
  pid?: number;
  tell: (message: "stop" | "hurry") => void;
  /** False if it ended first. */
  isReady: Promise<boolean>;
  /** With its exit code or signal, once the last of its log has been passed on. */
  ended: Promise<number | string | null>;
}

export async function superviseSender(wiring: Wiring, roles: readonly WorkerRole[]): Promise<void> {
  const { sources, redisUrl, log, onStop, hurrying } = wiring;
  const launch = (): Sender => {
    const started = forkSender({ sources, redisUrl, roles });
    log.info({ senderPid: started.pid }, "sender started");
    return started;
  };
  let sender = launch();
  let isStopping = false;
  const keepRunning = async (): Promise<void> => {
    for (;;) {
      const end = await sender.ended;
      if (!isStopping) await delay(RESTART_PAUSE_MS);
      if (isStopping) return;
      log.error({ senderPid: sender.pid, end }, "sender ended; starting another");
      sender = launch();
    }
  };
  const running = keepRunning();
  hurrying.addEventListener("abort", () => sender.tell("hurry"));
  onStop(() => {
    isStopping = true;
    sender.tell("stop");
    return running;
  });
  if (!(await sender.isReady)) throw new SetupError("The sender, which holds the calls to providers, could not start.");
}

function forkSender(setup: SenderSetup): Sender {
  const child: ChildProcess = fork(process.argv[1] as string, ["sender", "--child"], {
    detached: true,
    // A second debugger could not have its parent's port.
    execArgv: process.execArgv.filter((flag) => !flag.startsWith("--inspect")),
    // Through pipes, since a write to a paused terminal or a slow disk would stop the process that makes it.
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  if (child.stdout) createInterface(child.stdout).on("line", (line) => writeLogLine(`${line}\n`));
  child.stderr?.on("data", (chunk: Buffer) => process.stderr.write(chunk));
  // A message that cannot be sent is to a child that has ended, which `ended` reports.
  const send = (message: SenderSetup | string): void => void child.send?.(message, () => undefined);
  send(setup);
  const ended = new Promise<number | string | null>((resolve) => {
    child.once("close", (code, signal) => resolve(code ?? signal)).on("error", ({ message }) => resolve(message));
  });
  const told = new Promise<boolean>((resolve) => child.once("message", () => resolve(true)));
  return { pid: child.pid, tell: send, isReady: Promise.race([told, ended.then(() => false)]), ended };
}
