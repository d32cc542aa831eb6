import pytest
from playwright.async_api import async_playwright

from probant_core._browser.chromium.find import find_browser


@pytest.fixture
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        yield browser
        await browser.close()
