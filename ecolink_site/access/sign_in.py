"""The owner has no password. Whoever can run `ecolink open` gets a link that works once."""

from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import get_script_prefix
from django.utils import timezone
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from ecolink_site.access import cookies
from ecolink_site.access.tokens import new_secret, secret_digest
from ecolink_site.models import SignInLink
from memories.database.transactions import writing
from memories.wording import command

_USERNAME = "owner"
LINK_LIFE = timedelta(hours=1)
# Where a signed-out visitor was heading, such as the extension's approval page.
_DESTINATION_COOKIE = "ecolink_destination"


def owner() -> User:
    user = User.objects.filter(username=_USERNAME).first()
    return user or User.objects.create_superuser(_USERNAME, password=None)


@writing()
def sign_in_path() -> str:
    owner()
    now, secret = timezone.now(), new_secret()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInLink.objects.create(secret_digest=secret_digest(secret), expires_at=now + LINK_LIFE)
    return f"/sign-in/{secret}"


@require_GET
def sign_in(request: HttpRequest, secret: str) -> HttpResponse:
    links = SignInLink.objects.filter(
        secret_digest=secret_digest(secret), expires_at__gte=timezone.now()
    )
    if cookies.is_browser(request) and get_script_prefix() == "/" and links.exists():
        return redirect(f"{cookies.secret_path()}sign-in/{secret}")
    with writing():
        # Signing in again would change the CSRF token under every open form.
        if links.delete()[0] and not request.user.is_authenticated:
            login(request, owner())
            cookies.bind_session(request)
    if not request.user.is_authenticated:
        return _instructions(request, status=403, spent=True)
    return _onward(request.COOKIES.get(_DESTINATION_COOKIE, ""))


def how_to_sign_in(request: HttpRequest) -> HttpResponse:
    # Without the secret path, since this cookie goes to other local servers too.
    destination = request.GET.get("next", "").replace(cookies.secret_path(), "/")
    if request.user.is_authenticated:
        return _onward(destination)
    address = iri_to_uri(destination)
    onward = address if _is_ours(destination) else "/admin/"
    response = _instructions(request, onward=onward)
    response.set_cookie(_DESTINATION_COOKIE, address, 600, httponly=True, samesite="Lax")
    return response


def _instructions(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    context["command"] = command("open")
    return render(request, "ecolink/sign_in.html", context, status=status)


def _is_ours(destination: str) -> bool:
    return destination.startswith("/") and url_has_allowed_host_and_scheme(destination, None)


def _onward(destination: str) -> HttpResponse:
    address = get_script_prefix() + destination[1:] if _is_ours(destination) else "admin:index"
    response = redirect(address)
    response.delete_cookie(_DESTINATION_COOKIE)
    return response
