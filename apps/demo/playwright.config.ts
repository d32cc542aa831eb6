import { defineConfig, devices } from "@playwright/test";

const baseURL = "http://127.0.0.1:4173";

export default defineConfig({
  testDir: "e2e",
  fullyParallel: true, // Each visitor changes a board of their own.
  forbidOnly: Boolean(process.env.CI),
  expect: { timeout: 3000 },
  use: { baseURL },
  projects: [{ name: "chromium", use: devices["Desktop Chrome"] }],
  webServer: {
    command: `${process.platform === "win32" ? "python" : "python3"} app.py 4173`,
    url: baseURL,
  },
});
