"""Reports the headers that may hold a short-lived secret, such as a session cookie that signing out replaces."""

from collections.abc import Callable

from playwright import async_api as pw

from probant_core._browser.background_tasks import BackgroundTasks


def report_headers(context: pw.BrowserContext, on_header: Callable[[str, str], None], tasks: BackgroundTasks) -> None:
    """Calls `on_header` with each header of the context's navigations and writes, and of their responses.

    Full headers cost a round trip, so other requests, which seldom change a session, are left out.
    """

    async def report(response: pw.Response) -> None:
        for message in (response.request, response):
            for header in await message.headers_array():
                on_header(header["name"], header["value"])

    def on_response(response: pw.Response) -> None:
        if response.request.method != "GET" or response.request.is_navigation_request():
            tasks.start(report(response))

    context.on("response", on_response)
