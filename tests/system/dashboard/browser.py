"""Chromium, showing the dashboard."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.expected_conditions import alert_is_present

from harness.places import ROOT
from harness.waiting import eventually

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,1000").split()


class Absent(str):
    def __bool__(self):
        return False


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.accept_insecure_certs = True
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def open(self, service):
        self.driver.get(service.run("dashboard").stdout.strip())

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def count(self, selector):
        return self.evaluate(f"document.querySelectorAll({selector!r}).length")

    def shows(self, selector, text):
        eventually(lambda: text in self.text(selector) or Absent(f"{text!r} in {self.text(selector)!r}"))

    def text(self, selector):
        """What is shown of the first that fits."""
        return self.evaluate(f"[...document.querySelectorAll({selector!r})]"
                             ".find((each) => each.checkVisibility())?.innerText ?? ''")

    def press(self, selector, text, confirms=False):
        """Clicks the link or button there that has this text."""
        control = eventually(lambda: self.evaluate(
            f"[...document.querySelectorAll({selector + ' :is(a, button)'!r})]"
            f".find((each) => each.checkVisibility() && each.innerText.includes({text!r}))"))
        # By script, since a warning that appears on a busy machine moves the page under the pointer.
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'}); " + (
            "setTimeout(() => arguments[0].click())" if confirms else "arguments[0].click()"), control)
        if confirms:
            eventually(lambda: alert_is_present()(self.driver)).accept()

    def fill(self, selector, value):
        self.driver.execute_script("arguments[0].value = arguments[1]", self.find(selector), value)

    def emulate(self, command, **settings):
        self.driver.execute_cdp_cmd(f"Emulation.{command}", settings)

    def check_accessibility(self):
        """By axe-core. SCREENSHOTS names a folder in which to keep a picture of each page that is checked."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{len(os.listdir(folder)):02}.png")
        if not self.evaluate("'axe' in window"):
            self.driver.execute_script((ROOT / "build/dashboard-tools/node_modules/axe-core/axe.min.js").read_text())
        self.driver.set_script_timeout(300)
        found = self.evaluate("axe.run({resultTypes: ['violations']}).then((all) => all.violations)")
        assert [(each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"]) for each in found] == []

    def overflows(self):
        return self.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")

    def prefer(self, scheme):
        self.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def complaints(self):
        """What the console has had since the last call, such as a breach of the page's content policy."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
