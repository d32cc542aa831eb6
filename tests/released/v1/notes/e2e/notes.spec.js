const { expect, test } = require("@playwright/test");

test("a note is stored", async ({ request }) => expect((await request.post("/api/notes", { data: "milk" })).status()).toBe(201));
test.skip("a note is shared", () => {});
