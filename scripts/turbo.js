// Runs tasks of turbo.json: node scripts/turbo.js TASK... CI never trusts the cache, and each Node version has its own.
import { execa } from "execa";

const tasks = process.argv.slice(2);

// Starting vitest anew for each workspace would take as long as their tests, so one run has them all.
const tests = ["@onetake/test#test", "//#test:workspaces"];

const flags = ["--continue", ...(process.env.CI ? ["--force=true"] : [])];
const { failed } = await execa(
  "turbo",
  ["run", "--concurrency=2", ...flags, ...tasks.flatMap((task) => (task === "test" ? tests : task))],
  {
    preferLocal: true,
    stdio: "inherit",
    reject: false,
    env: { TURBO_TELEMETRY_DISABLED: "1", NODE_VERSION: process.version },
  },
);
process.exitCode = failed ? 1 : 0;
