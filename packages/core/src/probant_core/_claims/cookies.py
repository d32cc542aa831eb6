"""Carries cookies between a browser context and the jar of an `http` step."""

from http.cookiejar import Cookie as JarCookie

import httpx

from probant_core._schema.sign_in import Cookie


def to_jar(cookies: list[Cookie]) -> httpx.Cookies:
    """A jar that holds them."""
    jar = httpx.Cookies()
    for cookie in cookies:
        expires = int(cookie["expires"]) if cookie["expires"] > 0 else None
        flags = {"SameSite": cookie["sameSite"]} | ({"HttpOnly": ""} if cookie["httpOnly"] else {})
        domain, wide = cookie["domain"], cookie["domain"].startswith(".")
        jar.jar.set_cookie(
            JarCookie(
                version=0,
                name=cookie["name"],
                value=cookie["value"],
                port=None,
                port_specified=False,
                domain=domain,
                domain_specified=wide,
                domain_initial_dot=wide,
                path=cookie["path"],
                path_specified=True,
                secure=cookie["secure"],
                expires=expires,
                discard=expires is None,
                comment=None,
                comment_url=None,
                rest=flags,
            )
        )
    return jar


def from_jar(jar: httpx.Cookies) -> list[Cookie]:
    """What the jar holds."""
    return [_from_jar(cookie) for cookie in jar.jar]


def changes(before: list[Cookie], after: list[Cookie]) -> list[Cookie]:
    """What to set in a browser to get from one to the other. A removed cookie is set to have expired."""

    def place(cookie: Cookie) -> tuple[str, str, str]:
        return cookie["name"], cookie["domain"], cookie["path"]

    kept = {place(cookie) for cookie in after}
    removed = [cookie | {"expires": 1} for cookie in before if place(cookie) not in kept]
    return removed + [cookie for cookie in after if cookie not in before]


def _from_jar(cookie: JarCookie) -> Cookie:
    same_site = (cookie.get_nonstandard_attr("SameSite") or "").capitalize()
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain,
        "path": cookie.path,
        "expires": cookie.expires or -1,
        "httpOnly": cookie.has_nonstandard_attr("HttpOnly"),
        "secure": cookie.secure,
        "sameSite": same_site if same_site == "Strict" or (same_site == "None" and cookie.secure) else "Lax",
    }
