"""Everything that a page asks for and is told."""

from urllib.parse import parse_qs, urlsplit

from tests.support.waiting import eventually


def wait_until(page, probe):
    """Playwright runs its listeners only during a call to it, so each look makes one."""
    eventually(lambda: page.evaluate("true") and probe())


def call_name(url):
    """The name of a call to the plugin's route, or None for any other address."""
    address = urlsplit(url)
    return parse_qs(address.query)["name"][0] if address.path == "/api/ecolink/call" else None


class Traffic:
    def __init__(self, page):
        self.asked, self.finished, self.events, self.errors = [], [], [], []
        page.on("request", lambda request: self.asked.append(request))
        page.on("requestfinished", lambda request: self.finished.append(request))
        page.on("pageerror", lambda error: self.errors.append(error))
        # An event stream never finishes, so its messages are heard one by one.
        network = page.context.new_cdp_session(page)
        network.on("Network.eventSourceMessageReceived", lambda sent: self.events.append(sent))
        network.send("Network.enable")

    def forget(self):
        for seen in (self.asked, self.finished, self.events, self.errors):
            seen.clear()

    def calls(self, name):
        return [request.post_data_json for request in self.asked if call_name(request.url) == name]

    def answered(self, name, conversation):
        urls = (request.url for request in self.finished)
        return sum(call_name(url) == name and conversation in url for url in urls)

    def told(self):
        """The headers and bodies of the plugin's replies, and its events, as one text."""
        ours = [one.response() for one in self.finished if "/api/ecolink/" in one.url]
        replies = [f"{one.headers} {one.text() if one.status != 204 else ''}" for one in ours]
        return "\n".join([*replies, *(event["data"] for event in self.events)])

    def assert_told_no_secret(self, ecolink, service_url):
        """Every file of the test, the workspace too, is under the installation's folder."""
        told = self.told()
        assert '"items"' in told or '"error"' in told
        address = urlsplit(service_url)
        for secret in (ecolink.token, address.hostname, "ecolink.sqlite3"):
            assert secret not in told
        assert ecolink.folder.name not in told


class HeldCalls:
    """Keeps back the replies to chosen calls, as a slow service would."""

    def __init__(self, page, is_slow):
        self.page, self.held = page, []

        def answer(route):
            if is_slow(route.request):
                self.held.append((route, route.fetch()))
            else:
                route.fallback()

        page.route("**/api/ecolink/call?*", answer)

    def wait(self):
        wait_until(self.page, lambda: self.held)

    def release(self):
        for route, response in self.held:
            route.fulfill(response=response)
        self.page.unroute("**/api/ecolink/call?*")
        # A round trip and a frame, so that a reply which was not dropped has been drawn.
        self.page.evaluate("() => fetch('api/ecolink/panel/panel.css').then(one => one.text())")
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
