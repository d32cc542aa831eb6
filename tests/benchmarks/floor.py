"""The least that the workload can take through Playwright: a fresh context for each claim, and its page loads.

It acts by script, finds nothing by role or label, settles nothing, films nothing and writes no report.
"""

import asyncio
import json
from pathlib import Path

from playwright.async_api import async_playwright

UNTIL = "test => new Promise(done => { const look = () => eval(test) ? done() : setTimeout(look, 2); look() })"


async def take(page, url, key, step):
    if key in ("goto", "reload"):
        await page.goto(url, wait_until="domcontentloaded")
        await page.evaluate(UNTIL, "list.children.length")
    elif key == "click" and step["role"] == "link":
        await page.goto(f"{url}/venue", wait_until="domcontentloaded")
    elif key == "click":
        await page.evaluate("form.requestSubmit()")
    elif key == "fill":
        await page.evaluate(f"{'who' if 'label' in step else 'find_'}.value = {step['value']!r}; show()")
    elif key == "expect_count":
        await page.evaluate(UNTIL, f"list.children.length == {step['count']}")
    else:
        await page.evaluate(UNTIL, f"{'!' * ('_no_' in key)}document.body.innerText.includes({step!r})")


async def main():
    plan = json.loads(Path(".provepr/plan.yaml").read_bytes())
    claims, closing = iter(plan["claims"]), []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch()

        async def work():
            ahead = asyncio.create_task(browser.new_page())
            for claim in claims:
                page, ahead = await ahead, asyncio.create_task(browser.new_page())
                for step in claim["steps"]:
                    await take(page, plan["base_url"], *step.popitem())
                closing.append(asyncio.create_task(page.close()))
            await ahead

        await asyncio.gather(*(work() for _ in range(plan["parallel"])))
        await asyncio.gather(*closing)


if __name__ == "__main__":
    asyncio.run(main())
