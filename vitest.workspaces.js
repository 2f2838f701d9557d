// The settings of every workspace's own tests. The end-to-end tests have theirs in test/.
export default {
  test: {
    root: process.cwd(),
    include: ["test/*.test.ts", "{packages,services}/*/test/**/*.test.ts"],
    // Importing a workspace anew for each file would take longer than most of the tests.
    isolate: false,
    execArgv: ["--max-semi-space-size=64"],
    testTimeout: 60_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
  },
};
