// Runs tasks of turbo.json: node scripts/turbo.js TASK... CI never trusts the cache, and each Node version has its own.
import { execa } from "execa";

const flags = ["--concurrency=2", "--continue", ...(process.env.CI ? ["--force=true"] : [])];
const { exitCode = 1 } = await execa("turbo", ["run", ...flags, ...process.argv.slice(2)], {
  preferLocal: true,
  stdio: "inherit",
  reject: false,
  env: { TURBO_TELEMETRY_DISABLED: "1", NODE_VERSION: process.version },
});
process.exitCode = exitCode;
