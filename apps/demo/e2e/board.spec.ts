import { expect, type Page, test } from "@playwright/test";

async function addExpense(page: Page, description: string, amount: string) {
  await page.getByLabel("Description").fill(description);
  await page.getByLabel("Amount").fill(amount);
  await page.getByRole("button", { name: "Add expense" }).click();
}

test.beforeEach(async ({ page }) => {
  const account = { email: "demo@example.com", password: "demo-password" };
  await expect(await page.request.post("/api/session", { data: account })).toBeOK();
  await page.goto("/");
  await expect(page.getByTestId("expense")).toHaveCount(6);
});

test("the total is right to the cent", async ({ page }) => {
  await expect(page.getByTestId("total")).toHaveText("$2,086.74");
});

test("deleting removes the expense", async ({ page }) => {
  await page.getByRole("button", { name: "Delete Team lunch" }).click();
  await page.getByRole("button", { name: "Yes, delete" }).click();
  await expect(page.getByTestId("expense")).toHaveCount(5);
});

test.describe("a new expense", () => {
  test("survives a reload", async ({ page }) => {
    await addExpense(page, "Taxi to the airport", "42.50");
    await expect(page.getByText("Expense saved")).toBeVisible();
    await page.reload();
    await expect(page.getByRole("cell", { name: "Taxi to the airport", exact: true })).toBeVisible();
  });

  test("is refused when its amount is negative", async ({ page }) => {
    await addExpense(page, "Coffee beans", "-18");
    await expect(page.getByText("The amount must be more than zero.")).toBeVisible();
  });

  test("brings a warning when it goes over the budget", async ({ page }) => {
    await addExpense(page, "Team offsite", "2500");
    await expect(page.getByRole("region", { name: "Summary" }).getByRole("status")).toContainText("over budget");
  });
});
