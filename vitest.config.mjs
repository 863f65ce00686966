import { defineConfig } from "vitest/config";

const project = (name, include, more) => ({
  test: {
    name,
    include,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    setupFiles: ["test/support/isolate.mjs"],
    expect: { requireAssertions: true, poll: { timeout: 30_000 } },
    ...more,
  },
});

export default defineConfig({
  test: {
    // One more than the cores, since a test often waits for a process.
    maxWorkers: 3,
    projects: [
      project("core-unit", ["test/unit/*.test.mjs"], { isolate: false }),
      // These processes mostly wait for git, and end before optimising their code has paid off.
      project("core-cli", ["test/{cli,agents}/*.test.mjs"], { execArgv: ["--no-opt"] }),
      project("panel", ["test/panel/*.test.mjs"]),
      project("editor", ["test/editor/*.test.mjs"], {
        globalSetup: ["test/support/editor-server.mjs"],
        fileParallelism: false,
        isolate: false,
      }),
      project("real-agents", ["test/real-agents/*.test.mjs"], { fileParallelism: false }),
      project("windows", ["test/windows/*.test.mjs"]),
    ],
  },
});
