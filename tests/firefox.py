"""The system's Firefox, through as much of WebDriver BiDi as the tests need. Playwright drives only its own build."""

import json
import subprocess
from contextlib import contextmanager

from serving import program, running, wait_for
from websockets.sync.client import connect

ENTER = "\ue007"


class Tab:
    def __init__(self, socket):
        self.socket = socket
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.send("browsingContext.setViewport", viewport={"width": 1280, "height": 900})

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def send(self, method, **params):
        return self.call(method, context=self.context, **params)

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify({expression})", "awaitPromise": False}
        return json.loads(self.call("script.evaluate", target={"context": self.context}, **script)["result"]["value"])

    def choose_file(self, selector, path):
        [field] = self.send("browsingContext.locateNodes", locator={"type": "css", "value": selector})["nodes"]
        self.send("input.setFiles", element={"sharedId": field["sharedId"]}, files=[str(path)])

    def drag(self, start, end):
        start, end = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
        actions = [start, {"type": "pointerDown", "button": 0}, end, {"type": "pointerUp", "button": 0}]
        self.send("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def enter(self, text):
        actions = [{"type": turn, "value": key} for key in text + ENTER for turn in ["keyDown", "keyUp"]]
        self.send("input.performActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])


@contextmanager
def firefox(profile):
    # Without names or a proxy, it reaches nothing but the address that it is given.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);')
    command = [program("firefox-esr", "firefox"), "--headless", "--remote-debugging-port", 0, "--profile", profile]
    with running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        notice = profile / "WebDriverBiDiServer.json"
        address = json.loads(wait_for(lambda: notice.exists() and notice.read_text(), 120))
        with connect(f"ws://127.0.0.1:{address['ws_port']}/session", proxy=None, open_timeout=120) as socket:
            yield Tab(socket)
