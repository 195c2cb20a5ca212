"""Browsers send a host's cookies to every port of it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from playwright.sync_api import expect


@pytest.fixture
def neighbour():
    """Another local server, which notes the headers that it is sent."""

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            server.heard += str(self.headers)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Noting) as server:
        server.heard = ""
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_another_local_server_gets_neither_the_session_nor_its_path(ecolink, page, neighbour):
    service = ecolink.serve()
    page.goto(service.sign_in_link)
    secret_path = page.url.removeprefix(service.url).removesuffix("admin/")
    (session,) = [one for one in page.context.cookies() if one["name"] == "ecolink_owner"]

    for path in ("/", "/admin/", "/sign-in/x"):
        address = f"http://127.0.0.1:{neighbour.server_port}{path}"
        with page.expect_navigation():
            page.evaluate("address => { location = address }", address)

    assert "ecolink_csrf" in neighbour.heard
    assert session["value"] not in neighbour.heard
    assert secret_path.strip("/") not in neighbour.heard
    cookie = {"Cookie": f"ecolink_owner={session['value']}"}
    alone = httpx2.get(f"{service.url}/admin/", headers=cookie, trust_env=False)
    assert alone.headers["location"].startswith("/admin/login/")


def test_a_plain_link_reaches_its_page_before_and_after_signing_in(ecolink, page):
    ecolink.run("save", "方案", stdin=b"Text")
    service = ecolink.serve()
    link = f"{service.url}/admin/memories/entry/?q=方案"

    page.goto(link)
    expect(page.get_by_role("heading", name="Sign in to Ecolink")).to_be_visible()
    page.goto(service.sign_in_link)
    expect(page.get_by_role("link", name="方案").first).to_be_visible()

    page.goto(link)
    expect(page.get_by_role("link", name="方案").first).to_be_visible()


def test_a_plain_link_to_no_page_does_not_spoil_the_next_one(ecolink, page):
    service = ecolink.serve()
    page.goto(service.sign_in_link)
    page.goto(f"{service.url}/admin/nowhere/")
    expect(page.get_by_role("heading", name="There is no such page")).to_be_visible()

    page.goto(f"{service.url}/admin/")

    expect(page.get_by_text("Welcome to Ecolink")).to_be_visible()
