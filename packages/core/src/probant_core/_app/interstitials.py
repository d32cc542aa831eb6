"""Tells the app from what a host serves in its place.

A bare status or a `server` header proves nothing, since the app's own login and 404 carry them too.
The marks come from hosts' documentation and from replies that others recorded; none was tried against a live host.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from probant_core._app.reply import Reply

_WAIT = "Check that the deployment has finished, or pass --wait SECONDS to keep trying."
_VERCEL_BYPASS = "Pass the project's bypass secret: --header x-vercel-protection-bypass=SECRET."
_STAND_IN = "instant-preview-site.vercel.app"


@dataclass(frozen=True)
class HostInterstitial:
    """A reply that is not the app's."""

    cause: str
    what: str
    remedy: str
    matches: Callable[[Reply], bool]


def _has(reply: Reply, header: str, pattern: str) -> bool:
    return any(re.search(pattern, value, re.IGNORECASE) for value in reply.headers.get_list(header))


def _redirects_to(reply: Reply, pattern: str) -> bool:
    return 300 <= reply.status < 400 and _has(reply, "location", pattern)


def _is_vercel_login(reply: Reply) -> bool:
    if reply.status == 401:
        return _has(reply, "set-cookie", r"^_vercel_sso_nonce=") or b"vercel.com/sso-api" in reply.body
    return _redirects_to(reply, r"^https://vercel\.com/sso-api\b")


def _is_cloudflare_access(reply: Reply) -> bool:
    if reply.status in (401, 403):
        titled = re.search(rb"<title>[^<]{0,80}Cloudflare Access", reply.body)
        return "cf-access-domain" in reply.headers or (_has(reply, "server", "cloudflare") and bool(titled))
    return _redirects_to(reply, r"^https://[\w-]+\.cloudflareaccess\.com/cdn-cgi/access/login\b")


def _netlify_refuses(reply: Reply) -> bool:
    return reply.status == 401 and _has(reply, "server", "netlify")


_WALLS = (
    HostInterstitial("access_wall", "Vercel's login", _VERCEL_BYPASS, _is_vercel_login),
    HostInterstitial(
        "access_wall",
        "Vercel's password page",
        _VERCEL_BYPASS,
        lambda reply: reply.status == 401 and b"_vercel_password" in reply.body,
    ),
    HostInterstitial(
        "access_wall",
        "Netlify's team login",
        "No header gets past it: turn team login off for previews, or protect them with Basic-Auth.",
        lambda reply: reply.status == 401 and b"app.netlify.com/edge-access" in reply.body,
    ),
    HostInterstitial(
        "access_wall",
        "Netlify's password page",
        "Sign in once and pass its cookie with --header Cookie=NAME=VALUE, or protect previews with Basic-Auth.",
        lambda reply: (
            _netlify_refuses(reply) and bool(re.search(rb"(?i)password protection|protected site", reply.body))
        ),
    ),
    HostInterstitial(
        "access_wall",
        "Netlify's Basic-Auth prompt",
        "Put USER:PASSWORD@ before the host in the URL, or pass --header 'Authorization=Basic TOKEN'.",
        lambda reply: _netlify_refuses(reply) and _has(reply, "www-authenticate", r"^basic\b"),
    ),
    HostInterstitial(
        "access_wall",
        "Cloudflare Access",
        "Pass a service token that a Service Auth policy admits: "
        "--header CF-Access-Client-Id=ID --header CF-Access-Client-Secret=SECRET.",
        _is_cloudflare_access,
    ),
    HostInterstitial(
        "access_wall",
        "the host's challenge for bots",
        "Have the host's firewall admit requests with a secret header, and pass that with --header NAME=VALUE.",
        lambda reply: _has(reply, "cf-mitigated", "challenge") or _has(reply, "x-vercel-mitigated", "challenge"),
    ),
    HostInterstitial(
        "not_deployed",
        "Vercel's stand-in for a build that is queued, running, failed or skipped",
        _WAIT,
        lambda reply: _has(reply, "content-security-policy", re.escape(_STAND_IN)) and _STAND_IN.encode() in reply.body,
    ),
    HostInterstitial(
        "not_deployed",
        "Vercel's page for a deployment that is not there",
        _WAIT,
        lambda reply: _has(reply, "x-vercel-error", r"^DEPLOYMENT_"),
    ),
    HostInterstitial(
        "not_deployed",
        "Render's page for a service that is not there",
        _WAIT,
        lambda reply: _has(reply, "x-render-routing", r"^no-server"),
    ),
    HostInterstitial(
        "unavailable",
        "a sign that the app is down or not ready",
        "Check that the app is up, or pass --wait SECONDS to keep trying.",
        lambda reply: (
            reply.status in (502, 503, 504) or (520 <= reply.status <= 530 and _has(reply, "server", "cloudflare"))
        ),
    ),
)


def find_interstitial(reply: Reply) -> HostInterstitial | None:
    """What stands in the app's place in this one hop, or None if the reply is the app's own."""
    return next((wall for wall in _WALLS if wall.matches(reply)), None)
