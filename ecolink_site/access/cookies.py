"""Keeping the owner's cookies from other local servers.

Browsers send a host's cookies to all of its ports, but only to the cookie's own path. So a
browser uses the admin under a path that no other server knows, and its session counts only there.
"""

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse
from django.urls import clear_script_prefix, get_script_prefix, set_script_prefix
from django.utils.crypto import constant_time_compare, salted_hmac

_BOUND_TO = "path"


class MessageCookie(CookieStorage):
    """Notices may quote a memory's name, so they never go into the session table."""

    cookie_name = "ecolink_messages"


def secret_path() -> str:
    """The same at each sign-in, so that bookmarks last."""
    return f"/~{salted_hmac('ecolink.admin', 'path', algorithm='sha256').hexdigest()[:16]}/"


def is_browser(request: HttpRequest) -> bool:
    """A script keeps its cookies to itself, and so signs in at the plain path."""
    return request.headers.get("User-Agent", "").startswith("Mozilla/")


def bind_session(request: HttpRequest) -> None:
    request.session[_BOUND_TO] = get_script_prefix()


class SecretPathSessionMiddleware(SessionMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        if request.path_info.startswith("/~"):
            path = secret_path()
            if constant_time_compare(request.path_info[: len(path)], path):
                request.path_info = request.path_info[len(path) - 1 :]
                set_script_prefix(path)
        super().process_request(request)
        session = request.session
        if session.session_key and session.get(_BOUND_TO, "/") != get_script_prefix():
            request.session = self.SessionStore()

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response = super().process_response(request, response)
        for name in response.cookies.keys() & {
            settings.SESSION_COOKIE_NAME,
            MessageCookie.cookie_name,
        }:
            response.cookies[name]["path"] = get_script_prefix()
        clear_script_prefix()
        return response
