"""Chromium, showing the dashboard."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness.waiting import eventually

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,1000").split()


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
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
        eventually(lambda: text in self.find(selector).text)

    def prefer(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def complaints(self):
        """What the console has had since the last call, such as a breach of the page's content policy."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
