"""The OpenAPI description, and the check of a reply against it. Every reply under /v1 that a test gets is checked."""
import functools
import json
import re
import subprocess
import tempfile
import urllib.request
from urllib.parse import urlsplit

import jsonschema

from harness.places import BUILD

_ANY_TIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"


@functools.cache
def description():
    """From a service of its own, since a test may be counting the requests that its service gets."""
    with tempfile.TemporaryDirectory() as state, subprocess.Popen(
            [BUILD / "gridgated", "--listen", "127.0.0.1:0"], env={"XDG_STATE_HOME": state}, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as service:
        try:
            url = service.stdout.readline().split()[-1]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + "v1/openapi.json") as reply:
                return json.load(reply)
        finally:
            service.terminate()


def _strict(node):
    """Without references. The description lets later releases add members, but this release must name them all."""
    if isinstance(node, list):
        return [_strict(each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _strict(functools.reduce(dict.get, node["$ref"].split("/")[1:], description()))
    strict = {name: _strict(value) for name, value in node.items()}
    if strict.get("type") == "object":
        strict.setdefault("additionalProperties", False)
    if strict.get("format") == "date-time":
        strict["pattern"] = _ANY_TIME
    return strict


@functools.cache
def _operations():
    def pattern(path):
        return re.compile(re.escape(path).replace(r"\{id\}", "[^/]*").replace(r"\{path\}", ".*"), re.DOTALL)
    return [(method.upper(), pattern(path), _strict(operation["responses"]))
            for path, methods in description()["paths"].items() for method, operation in methods.items()]


def _thinned(value):
    """Validation is slow, so of a long list only both ends are checked."""
    if isinstance(value, list):
        return [_thinned(each) for each in (value if len(value) <= 6 else value[:3] + value[-3:])]
    return {name: _thinned(each) for name, each in value.items()} if isinstance(value, dict) else value


def check_against(schema, value):
    jsonschema.Draft4Validator(schema).validate(_thinned(value))


@functools.cache
def component(name):
    return _strict(description()["components"]["schemas"][name])


def check_reply(method, target, reply):
    path = urlsplit(target).path
    if not path.startswith("/v1/") or path == "/v1/openapi.json" or method == "HEAD":
        return
    responses = next((responses for own, pattern, responses in _operations()
                      if own == method and pattern.fullmatch(path.lower())), None)
    assert responses or reply.status >= 400, f"{method} {path} is not described"
    media_type = reply.headers["Content-Type"].partition(";")[0]
    if reply.status >= 400 and media_type == "application/json":
        return check_against(component("Error"), reply.json)
    assert responses and str(reply.status) in responses, f"{method} {path} is not described as giving {reply}"
    content = responses[str(reply.status)].get("content", {})
    assert media_type in content if content else not reply.content, f"{method} {path} gave {media_type}: {reply}"
    if content and media_type == "application/json" and "Content-Encoding" not in reply.headers:
        check_against(content[media_type]["schema"], reply.json)
