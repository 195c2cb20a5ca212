"""A model hub on this machine, which can break as real ones do."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub(ThreadingHTTPServer):
    def __init__(self, contents):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.contents = contents
        self.url = f"http://127.0.0.1:{self.server_port}"
        # (file name, first byte asked for), and the headers of each.
        self.asked, self.headers = [], []
        self.breaks_after = None
        self.honours_ranges = True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        hub.asked.append((name, start))
        hub.headers.append(self.headers)
        if name not in hub.contents:
            self.send_error(404)
            return
        body = memoryview(hub.contents[name])[start if hub.honours_ranges else 0 :]
        self.send_response(206 if hub.honours_ranges else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: hub.breaks_after])

    def log_message(self, *_arguments):
        pass
