"""browser.py FILE: clicks through a flame graph in Chromium, as a user does with a mouse."""
import json
import os
import pathlib
import subprocess
import sys
import tempfile


class Browser:
    """Chromium takes commands on descriptor 3, and answers on 4."""

    def __init__(self, folder):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "-", "--headless",
             "--no-sandbox", "--remote-debugging-pipe", "--window-size=1300,1300",
             "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
             f"--user-data-dir={folder}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.session = b"", {}

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.process.stdin.fileno(), json.dumps(message).encode() + b"\0")
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def open(self, path):
        target = self.call("Target.createTarget", url=path.resolve().as_uri())
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        while not self.value("document.readyState == 'complete' && typeof zoom == 'function'"):
            pass

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return answer["result"].get("value")

    def box(self, element):
        return self.value(f"{element}.getBoundingClientRect().toJSON()")

    def click(self, element):
        box = self.box(element)
        assert box["width"] > 0, element
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2)


def frame(view, name):
    return (f"[...byId('{view}').children].find(each => each.lastChild.textContent == '{name}')"
            ".querySelector('rect')")


def look_around(browser):
    whole = browser.box(frame("causes", "all"))["width"]
    before = browser.box(frame("causes", "mitigation"))["width"]
    assert 0.1 * whole < before < 0.9 * whole, before
    assert browser.box(frame("callers", "all"))["width"] == 0
    browser.click(frame("causes", "mitigation"))
    assert abs(browser.box(frame("causes", "mitigation"))["width"] - whole) < 1
    assert browser.box(frame("causes", "kernel"))["width"] < 2
    browser.click(frame("causes", "all"))
    assert abs(browser.box(frame("causes", "mitigation"))["width"] - before) < 1
    browser.click("byId('search')")
    browser.call("Input.insertText", text="MITIGATION")
    found = float(browser.value("byId('found').textContent").split("%")[0])
    assert abs(found - 100 * before / whole) < 0.5, found
    browser.click("byId('show-callers')")
    assert browser.box(frame("causes", "all"))["width"] == 0
    browser.click(frame("callers", "do_syscall_64"))
    assert abs(browser.box(frame("callers", "do_syscall_64"))["width"] - whole) < 2


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
    chromium = Browser(scratch)
    try:
        chromium.open(pathlib.Path(sys.argv[1]))
        look_around(chromium)
    finally:
        chromium.process.terminate()
        chromium.process.wait()
