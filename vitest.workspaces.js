// The settings of every workspace's own tests. The end-to-end tests have theirs in test/.
export default {
  test: {
    root: process.cwd(),
    testTimeout: 60_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
  },
};
