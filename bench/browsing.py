"""The dashboard in Chromium, with a million jobs."""
import os
import shutil
import statistics
import time
from collections.abc import Iterator
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from bench.figure import Figure
from bench.gateway import gateway
from bench.peers import slurm
from bench.places import seconds_taken, wait_until
from bench.scale import FEW, MANY, MAX_SUBMITTED, SWEEP
from bench.submitting import create_sweep

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync".split()


def chromium() -> Any:
    options: Any = webdriver.ChromeOptions()
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)


def seconds_to_show(browser: Any, url: str) -> float:
    """The median, from an empty tab until the totals and the rows are there."""
    def show() -> None:
        browser.get(url)
        wait_until(lambda: bool(browser.execute_script("return document.querySelector('#totals a, #relations a')"
                                                       " && document.querySelector('#jobs td')")), pause=0.01)

    times = []
    for _ in range(7):
        browser.get("about:blank")
        times.append(seconds_taken(show))
    return statistics.median(times)


def dashboard() -> Iterator[Figure]:
    with slurm() as cluster, gateway(cluster, f"limits.max_unfinished = {2 * MANY}") as service, chromium() as browser:
        service.submit(create_sweep(FEW))
        wait_until(lambda: cluster.queue_length() >= MAX_SUBMITTED)
        browser.get(service.run("dashboard").split()[-1])
        time.sleep(3)
        usual = seconds_to_show(browser, service.url)
        browser.get("about:blank")
        sweeps = [service.submit(create_sweep(SWEEP)) for _ in range(MANY // SWEEP)]
        time.sleep(5)
        many = seconds_to_show(browser, service.url)
        yield Figure(f"Seconds until the dashboard is open, with {MANY} jobs", many, 1, "the limit", at_most=1)
        yield Figure("The same", many, usual, f"{FEW} jobs")
        for work, place in [("a search for waiting jobs", "q=waiting"), ("a search for an old id", f"q={sweeps[0]}_77"),
                            ("the list sorted by name", "sort=Name"), (f"a sweep of {SWEEP}", f"job={sweeps[5]}")]:
            seconds = seconds_to_show(browser, f"{service.url}#{place}")
            yield Figure(f"The same for {work}", seconds, many, "the first page")
