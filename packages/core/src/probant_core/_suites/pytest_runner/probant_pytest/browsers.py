"""Wraps Playwright's sync API, so that it reaches the browsers and contexts that tests make for themselves too."""

from __future__ import annotations

import base64
import functools
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from playwright import sync_api as api

from . import crashes
from .link import SETTINGS, emit
from .redirects import fetch_by_hops
from .target import HEADERS, ORIGIN, QUERY, Visitor, origin_of, with_headers

Call = Callable[..., Any]

_origins: dict[str, list[str]] = {"origins": [], "unanswered": []}
_secrets: set[str] = set()
_visitors: WeakKeyDictionary[api.APIRequestContext, Visitor] = WeakKeyDictionary()


def install() -> None:
    _wrap(api.BrowserType, _launch, "launch", "launch_persistent_context")
    _wrap(api.BrowserType, _open_browser, "connect", "connect_over_cdp")
    _wrap(api.Browser, _new_context, "new_context", "new_page")
    _wrap(api.Browser, _close_browser, "close")
    _wrap(type(api.sync_playwright()), crashes.start_driver, "__enter__")
    _wrap(type(api.sync_playwright()), _stop, "__exit__")
    _wrap(api.BrowserContext, _close_context, "close")
    _wrap(api.APIRequest, _new_request_context, "new_context")
    _wrap(api.APIRequestContext, _noted_request, "fetch", "get", "head", "post", "put", "patch", "delete")
    # A trace shows a wrapper as the source of the call, so these are wrapped only when they have to be.
    if QUERY:
        _wrap(api.Page, _goto, "goto")
    if HEADERS:
        _wrap(api.Route, _route_fetch, "fetch")


def take_origins() -> dict[str, list[str]]:
    """The origins that tabs have shown, and those that they could not reach, since this was last asked."""
    taken = dict(_origins)
    _origins.update(origins=[], unanswered=[])
    return taken


def _wrap(owner: type, wrapper: Call, *names: str) -> None:
    """The wrapper gets the original method, and then the arguments of the call."""

    def wrapped(original: Call) -> Call:
        return functools.wraps(original)(lambda *arguments, **options: wrapper(original, *arguments, **options))

    for name in names:
        setattr(owner, name, wrapped(getattr(owner, name)))


def _launch(original: Call, engine: api.BrowserType, *arguments: Any, **options: Any) -> Any:
    if SETTINGS["browser"] and engine.name == "chromium":
        options.update(executable_path=SETTINGS["browser"], channel=None)
    return _open_browser(original, engine, *arguments, **options)


def _open_browser(original: Call, engine: api.BrowserType, *arguments: Any, **options: Any) -> Any:
    if HEADERS and engine.name != "chromium":
        raise api.Error(SETTINGS["other_browser"])
    opened = browser = original(engine, *arguments, **options)
    if isinstance(opened, api.BrowserContext):
        _watch(opened, options)
        browser = opened.browser
    else:
        crashes.watch_browser(opened)
    if HEADERS and browser:
        _send_headers(browser)
    return opened


def _send_headers(browser: api.Browser) -> None:
    """Playwright's routes would carry a header along a redirect to another origin. The browser asks at each hop."""
    session = browser.new_browser_cdp_session()

    def resume(paused: dict[str, Any]) -> None:
        headers = with_headers(paused["request"]["url"], paused["request"]["headers"])
        listed = [{"name": name, "value": value} for name, value in headers.items()]
        with suppress(api.Error):  # Its page has closed meanwhile.
            session.send("Fetch.continueRequest", {"requestId": paused["requestId"], "headers": listed})

    session.on("Fetch.requestPaused", resume)
    session.send("Fetch.enable", {"patterns": [{"urlPattern": f"{ORIGIN}/*"}]})


def _new_context(original: Call, browser: api.Browser, **options: Any) -> Any:
    opened = original(browser, **options)
    _watch(opened.context if isinstance(opened, api.Page) else opened, options)
    return opened


def _watch(context: api.BrowserContext, options: Mapping[str, Any]) -> None:
    _note_context(context.request, options)
    context.on("request", lambda request: _note_authorization(request.headers))
    context.on("response", _note_response)
    context.on("requestfailed", _note_failure)
    context.on("page", _watch_page)
    for page in context.pages:
        _watch_page(page)


def _watch_page(page: api.Page) -> None:
    def note(frame: api.Frame) -> None:
        if frame.parent_frame is None:
            _note_origin("origins", frame.url)

    note(page.main_frame)  # A pop-up has its first page before it is announced.
    page.on("framenavigated", note)
    crashes.watch_page(page)


def _close_browser(original: Call, browser: api.Browser, **options: Any) -> None:
    crashes.forget(browser)
    original(browser, **options)


def _stop(original: Call, *arguments: Any) -> None:
    crashes.forget()
    original(*arguments)


def _close_context(original: Call, context: api.BrowserContext, **options: Any) -> None:
    with suppress(api.Error):  # It has closed already.
        for cookie in context.cookies():
            _note_secret("cookie", cookie["value"])
    original(context, **options)


def _goto(original: Call, page: api.Page, url: str, **options: Any) -> Any:
    return original(page, _visitor(page.context.request).visit(url), **options)


def _new_request_context(original: Call, factory: api.APIRequest, **options: Any) -> Any:
    context = original(factory, **options)
    _note_context(context, options)
    return context


def _noted_request(*arguments: Any, **options: Any) -> Any:
    response = _request(*arguments, **options)
    _note_cookies(response.headers_array)
    return response


def _request(original: Call, context: api.APIRequestContext, *arguments: Any, **options: Any) -> Any:
    url = arguments[0] if arguments else options.pop("url", None) or options.pop("url_or_request")
    _note_authorization(options.get("headers") or {})
    visitor = _visitor(context)
    if isinstance(url, str):
        url = visitor.visit(url)
    if not HEADERS:
        return original(context, url, **options)
    if not isinstance(url, str):
        url, options = url.url, _as_sent(url, options)
    if original.__name__ != "fetch":
        options["method"] = original.__name__.upper()
    return fetch_by_hops(context, visitor.resolve(url), options)


def _route_fetch(original: Call, route: api.Route, url: str | None = None, **options: Any) -> Any:
    request = route.request
    try:
        context = request.frame.page.request
    except api.Error:  # A service worker's request has no frame, and so no context to ask with.
        return original(route, url=url, **options)
    options["data"] = options.pop("post_data", None)
    return fetch_by_hops(context, _visitor(context).resolve(url or request.url), _as_sent(request, options))


def _as_sent(request: api.Request, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that repeat a page's request, but for those that the test gave."""
    given = {name: value for name, value in options.items() if value is not None}
    body = {} if {"form", "multipart"} & given.keys() else {"data": request.post_data_buffer}
    return {"method": request.method, "headers": request.headers, **body, **given}


def _visitor(context: api.APIRequestContext) -> Visitor:
    return _visitors.setdefault(context, Visitor())


def _note_context(context: api.APIRequestContext, options: Mapping[str, Any]) -> None:
    _visitor(context).base_url = options.get("base_url") or ""
    _note_authorization(options.get("extra_http_headers") or {})
    logins = options.get("http_credentials") or []
    for login in logins if isinstance(logins, list) else [logins]:
        pair = f"{login['username']}:{login['password']}"
        _note_secret("authorization", f"Basic {base64.b64encode(pair.encode()).decode()}")


def _note_response(response: api.Response) -> None:
    """Full headers cost a round trip, so they are fetched only of what tends to change a session."""
    if response.request.method != "GET" or response.request.is_navigation_request():
        with suppress(api.Error):  # Its page has closed meanwhile.
            _note_cookies(response.headers_array())


def _note_cookies(headers: Iterable[Mapping[str, Any]]) -> None:
    for header in headers:
        if header["name"].lower() == "set-cookie":
            _note_secret("cookie", header["value"].partition(";")[0].partition("=")[2].strip())


def _note_failure(request: api.Request) -> None:
    if request.is_navigation_request():
        _note_origin("unanswered", request.url)


def _note_origin(kind: str, url: str) -> None:
    if (origin := origin_of(url)) and origin not in _origins[kind]:
        _origins[kind].append(origin)


def _note_authorization(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if name.lower() == "authorization":
            _note_secret("authorization", value)


def _note_secret(kind: str, value: str) -> None:
    if value not in _secrets:
        _secrets.add(value)
        emit("secret", kind=kind, value=value)
