"""Reading /metrics, /glue2 and usage records. Each is checked by its own standard's tool."""
import functools
import json
import re
import subprocess

from lxml import etree

from harness.places import REFERENCE, ROOT
from harness.soap import get, schema

PROMTOOL = ROOT / "build/promtool"  # scripts/test puts it there
NAMESPACES = {"g": "http://schemas.ogf.org/glue/2009/03/spec_2.0_r1", "u": "http://schema.ogf.org/urf/2003/09/urf"}


def promtool(*arguments, input=b""):
    result = subprocess.run([PROMTOOL, *arguments], input=input, capture_output=True)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


def metrics(service):
    """By series, without the prefix: 'hosts{state="up"}'."""
    content = get(service, "/metrics").content
    promtool("check", "metrics", input=content)
    return {series: float(value) for series, value in re.findall(r"^gridgate_(.*) (\S+)$", content.decode(), re.M)}


def select(element, path):
    return element.xpath(path, namespaces=NAMESPACES)


def glue2(service):
    document = get(service, "/glue2").xml
    if REFERENCE.is_dir():
        schema(REFERENCE / "standards/glue2.xsd").assertValid(document)
    ids = select(document, "*/g:ID/text()")
    assert len(set(ids)) == len(ids) and set(select(document, "*/g:Associations/*/text()")) <= set(ids)
    return document


def entity(document, kind, name=None):
    found, = select(document, f"g:{kind}[g:Name = '{name}']" if name else f"g:{kind}")
    return {etree.QName(child).localname: child.text for child in found}


@functools.cache
def usage_schema():
    class Beside(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(REFERENCE / "standards" / url.rpartition("/")[2]), context)

    parser = etree.XMLParser()
    parser.resolvers.add(Beside())
    return etree.XMLSchema(etree.parse("ur.xsd", parser))


def usage_records(service, *flags):
    document = etree.fromstring(service.run("usage", "--since", "1d", *flags).stdout.encode())
    if REFERENCE.is_dir():
        usage_schema().assertValid(document)
    return document


def usage(service, *flags):
    listed, = json.loads(service.run("usage", "--json", *(flags or ("--since", "1d"))).stdout).values()
    return listed
