import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: [
      "test/support/chromium-setup.ts",
      "test/support/postgres-setup.ts",
      "test/support/file-script-setup.ts",
    ],
    setupFiles: ["test/support/node-setup.ts"],
    // Tests spend much of their time waiting for servers, so two files at once suit even two cores.
    maxWorkers: 2,
    // Generous, since tests start real servers and may share a small machine. None asserts a time.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
