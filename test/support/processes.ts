import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { ADMIN_KEY } from "./http.ts";

export const ONETAKE = process.env.ONETAKE_COMMAND ?? join(import.meta.dirname, "../../dist/onetake.js");

/** Whether the process still runs as a sender, and its ID has not passed to another. */
export function isSender(pid: number) {
  const [program, ...args] =
    process.platform === "linux" ? ["cat", `/proc/${pid}/cmdline`] : ["ps", "-o", "args=", "-p", `${pid}`];
  return /sender.--child/.test(spawnSync(program, args, { encoding: "utf8" }).stdout);
}

/** Starts a Node program in its own process group, with none of the developer's settings. */
export function startProcess(args: string[], cwd: string, env: Record<string, string | undefined>) {
  const child = spawn(process.execPath, args, { cwd, env: { PATH: process.env.PATH, ...env }, detached: true });
  let output = "";
  const collect = (chunk: string) => void (output += chunk);
  child.stdout.setEncoding("utf8").on("data", collect);
  child.stderr.setEncoding("utf8").on("data", collect);
  const exited = once(child, "exit").then(([code]) => code as number | null);
  const closed = once(child, "close");
  const senderPids = () =>
    [...output.matchAll(/"senderPid":(\d+),"msg":"sender started"/g)].map(([, pid]) => Number(pid));
  return {
    pid: child.pid!,
    /** The newest of the senders that it has started. */
    senderPid: () => senderPids().at(-1),
    /** A sender outlives its parent, and has a process group of its own. */
    signalSender(signal: NodeJS.Signals) {
      const pid = senderPids().at(-1);
      if (pid && isSender(pid)) process.kill(pid, signal);
    },
    exited,
    output: () => output,
    signal: (signal: NodeJS.Signals) => void child.kill(signal),
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
    /** The first match in its output. Rejects if it ends first. */
    printed: (pattern: RegExp) =>
      new Promise<RegExpExecArray>((resolve, reject) => {
        const look = () => {
          const match = pattern.exec(output);
          if (!match) return;
          child.stdout.off("data", look);
          resolve(match);
        };
        child.stdout.on("data", look);
        look();
        closed.then(() => reject(new Error(`The process ended without printing ${pattern}:\n${output}`)));
      }),
  };
}

export type Process = ReturnType<typeof startProcess>;

/** Real `onetake` processes that share a scratch folder. */
export class Deployment {
  readonly folder = mkdtempSync(join(tmpdir(), "onetake-test-"));
  readonly processes: Process[] = [];

  constructor(
    private readonly env: Record<string, string> = {},
    catalogue?: object,
  ) {
    if (catalogue) writeFileSync(join(this.folder, "onetake.yaml"), stringify(catalogue));
  }

  start(args: string[], env: Record<string, string | undefined> = {}) {
    const defaults = { PORT: "0", ONETAKE_ADMIN_KEY: ADMIN_KEY, ONETAKE_WEBHOOK_ALLOW: "127.0.0.1" };
    const started = startProcess([ONETAKE, ...args], this.folder, { ...defaults, ...this.env, ...env });
    this.processes.push(started);
    return started;
  }

  async api(env?: Record<string, string>) {
    const api = this.start(["api"], env);
    const [, url] = await api.printed(/"url":"([^"]+)","msg":"api is ready"/);
    return { ...api, url };
  }

  async worker(args: string[] = [], env?: Record<string, string>) {
    const worker = this.start(["worker", ...args], env);
    await worker.printed(/worker is ready/);
    return worker;
  }

  async up(env?: Record<string, string | undefined>) {
    const up = this.start(["up"], { ONETAKE_WEBHOOK_ALLOW: undefined, ...env });
    const [, url, curl] = await up.printed(/Onetake is up at (\S+).*^(curl .*?)$/ms);
    return { ...up, url, curl };
  }

  /** SIGKILL is quick, but would orphan the Redis of an `up`. */
  async stop(signal: NodeJS.Signals = "SIGKILL") {
    await Promise.all(this.processes.map((each) => each.stop(signal)));
    for (const each of this.processes) each.signalSender("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true });
  }
}
