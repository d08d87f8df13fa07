"""A stock Firefox, driven over Marionette: WebDriver commands as JSON on a loopback socket."""

import json
import socket
import subprocess
import time

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
KEYS = {"\n": "\ue007"}


class Firefox:
    """Headless, with a new profile in `folder`. It looks up no host, and downloads to `folder`."""

    def __init__(self, program, folder, patience):
        self.folder, self.patience = folder, patience
        profile = folder / "profile"
        profile.mkdir()
        preferences = {
            "marionette.port": 0,
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(folder),
            "browser.download.alwaysOpenPanel": False,
        }
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
        self.process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self.port_file = profile / "MarionetteActivePort"

    def __enter__(self):
        try:
            port = self.until(lambda: self.port_file.exists() and self.port_file.read_text())
            self.socket = socket.create_connection(("127.0.0.1", int(port)), 2 * self.patience)
            self.stream = self.socket.makefile("rb")
            self._receive()
            self.send("NewSession")
            self.send("SetTimeouts", implicit=1000 * self.patience)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def _receive(self):
        size = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(size)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.socket.sendall(b"%d:%s" % (len(message), message))
        *_, error, result = self._receive()
        assert error is None, (command, parameters, error["message"])
        return result.get("value") if isinstance(result, dict) else result

    def until(self, condition):
        deadline = time.monotonic() + self.patience
        while not (found := condition()):
            assert time.monotonic() < deadline, "Firefox did not get there in time."
            time.sleep(0.05)
        return found

    def evaluate(self, function):
        """The result of a JavaScript function, given as text."""
        return self.send("ExecuteScript", script=f"return ({function})()", args=[])

    def find(self, xpath):
        return self.send("FindElement", using="xpath", value=xpath)[ELEMENT]

    def text(self, xpath):
        """Its own text. What WebDriver calls its text is empty while it is fading in."""
        return self.send("GetElementProperty", id=self.find(xpath), name="textContent")

    def click(self, name):
        """A button or a link, by its label or its words."""
        named = f'@aria-label="{name}" or normalize-space()="{name}"'
        self.send("ElementClick", id=self.find(f"//*[self::a or self::button][{named}]"))

    def control(self, label):
        return f'//*[@aria-label="{label}" or @id=//label[starts-with(., "{label}")]/@for]'

    def choose(self, label, option):
        self.send("ElementClick", id=self.find(f'{self.control(label)}/option[.="{option}"]'))

    def fill(self, xpath, text):
        self.send("ElementSendKeys", id=self.find(xpath), text=text)

    def press(self, keys):
        strokes = [
            {"type": way, "value": KEYS.get(key, key)}
            for key in keys
            for way in ("keyDown", "keyUp")
        ]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])
