"""Headless Chromium, driven over the DevTools protocol on a pair of pipes."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)

_QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
# The viewer keeps its elements in shadow roots, and renders them a moment after each change.
_HELPERS = """
const all = (selector, root = document) => [...root.querySelectorAll("*")].flatMap((each) => [
  ...(each.matches(selector) ? [each] : []),
  ...(each.shadowRoot ? all(selector, each.shadowRoot) : []),
]);
const until = async (probe) => {
  for (let tries = 0; tries < 600 && !probe(); tries++) await new Promise((r) => setTimeout(r, 50));
  return probe();
};
const shown = () => all("*").filter((each) => !each.matches("script, style"))
  .flatMap((each) => [...each.childNodes, ...(each.shadowRoot?.childNodes ?? [])])
  .filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data).join("")
  .replace(/\\s+/g, " ");
"""


class Page:
    def __init__(self, process):
        self._process, self._sent, self._unread, self._session = process, 0, b"", {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params} | self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != self._sent:
            pass
        return reply["result"]

    def open(self, url):
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=url)
        while not self.run(
            "return location.href !== 'about:blank' && document.readyState === 'complete'"
        ):
            self._receive()

    def run(self, script):
        expression = f"(async () => {{{_HELPERS}{script}}})()"
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]


@contextmanager
def browser(profile):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # it does not start otherwise
    command = [CHROMIUM, *_QUIET.split(), *as_root, f"--user-data-dir={profile}"]
    # Chromium listens on descriptor 3 and answers on 4. It ends when 3 closes.
    wired = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command]
    with subprocess.Popen(wired, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()
