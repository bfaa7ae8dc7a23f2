import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  testMatch: process.env.BENCH ? "*.bench.ts" : "*.spec.ts",
  grepInvert: process.env.PAWL_TEST_LONG ? undefined : /@long/,
  globalSetup: "./tests/build.ts",
  forbidOnly: Boolean(process.env.CI),
  workers: 3, // on two cores, since a test often waits
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: {
      args: ["--disable-gpu"], // or Chromium emulates one, at a cost
      executablePath:
        process.env.CHROMIUM || execSync("command -v chromium-headless-shell || command -v chromium", { encoding: "utf8" }).trim(),
    },
    contextOptions: { reducedMotion: "reduce" },
    viewport: { width: 1280, height: 800 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
  },
});
