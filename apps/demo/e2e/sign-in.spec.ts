import { expect, test } from "@playwright/test";

test("a visitor signs in to reach the board", async ({ page }) => {
  await page.goto("/");
  await expect(page).toHaveURL("/login");
  await page.getByLabel("Email").fill("demo@example.com");
  await page.getByLabel("Password").fill("demo-password");
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("heading", { name: "Team expenses" })).toBeVisible();
});

test("the API refuses someone who has not signed in", async ({ request }) => {
  const response = await request.get("/api/expenses");
  expect(response.status()).toBe(401);
});
