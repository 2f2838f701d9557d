// Runs tasks of turbo.json: node scripts/turbo.js TASK... CI never trusts the cache, and each Node version has its own.
import { execa } from "execa";

const tasks = process.argv.slice(2);

// Turbo starts tasks in no set order, and the end-to-end tests take as long as all the others together. A lane of their
// own starts them first, so that neither core is left idle at the end.
const lanes =
  tasks.join() === "test"
    ? [["--filter=@onetake/test"], ["--filter=!@onetake/test", "--concurrency=1"]]
    : [["--concurrency=2"]];

const flags = ["--continue", ...(process.env.CI ? ["--force=true"] : [])];
const results = await Promise.all(
  lanes.map((lane) =>
    execa("turbo", ["run", ...lane, ...flags, ...tasks], {
      preferLocal: true,
      stdio: "inherit",
      reject: false,
      env: { TURBO_TELEMETRY_DISABLED: "1", NODE_VERSION: process.version },
    }),
  ),
);
process.exitCode = results.some(({ failed }) => failed) ? 1 : 0;
