import { defineConfig } from "vitest/config";
import { bundledWorkspaces } from "./support/bundled-workspaces.ts";
import { LongFilesFirst } from "./support/long-files-first.ts";

export default defineConfig({
  plugins: [bundledWorkspaces()],
  test: {
    globalSetup: "support/quick-command.ts",
    // These tests mostly wait, for backoffs and deadlines, so more run at once than there are cores.
    maxWorkers: 4,
    // Importing the service anew for each file would take longer than most of the tests.
    isolate: false,
    sequence: { sequencer: LongFilesFirst },
    execArgv: ["--max-semi-space-size=64"],
    maxConcurrency: 4,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 45_000, interval: 150 } },
  },
});
