"""Somebody at a real server's page, with cookies but no browser."""

import re
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener


class HttpVisitor:
    def __init__(self, url):
        self.url, self._opener = url, build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def get(self, path):
        return self._open(path)

    def take_token(self, path):
        """From that page, for the forms that follow."""
        self._token = re.search(r'name="csrf_token" value="([^"]+)"', self.get(path))[1]

    def post(self, path, form):
        """As a browser does, it goes on to the page that follows."""
        return self._open(path, urlencode(form | {"csrf_token": self._token}, doseq=True).encode())

    def _open(self, path, body=None):
        with self._opener.open(urljoin(self.url, path), body) as answer:
            return answer.read().decode()
