"""Many unlike requests from one curl, which can show a proxy as wrk cannot."""
import json
import subprocess
from collections.abc import Sequence

from bench.request import Request


def send_all(requests: Sequence[Request], clients: int = 1, gives_times: bool = False) -> str:
    """Keeps that many connections open. Gives the replies, or the seconds that each took. All must be successes."""
    def options(request: Request) -> str:
        pairs = [("url", request.url), *(("header", f"{name}: {value}") for name, value in request.headers.items())]
        pairs += [("data-raw", request.body)] * bool(request.body)
        pairs += [("output", "/dev/null"), ("write-out", "%{time_total} ")] * gives_times
        if credentials := request.credentials:
            pairs += [("cert", str(credentials.proxy)), ("cacert", str(credentials.ca_dir / "ca.pem"))]
        return "".join(f"{name} {json.dumps(value)}\n" for name, value in pairs) + "fail\nnoproxy *\n"

    return subprocess.run(["curl", "--disable", "--no-progress-meter", "--fail-early", "--parallel",
                           "--parallel-immediate", "--parallel-max", str(clients), "--config", "-"],
                          input="next\n".join(map(options, requests)), text=True, stdout=subprocess.PIPE,
                          check=True).stdout
