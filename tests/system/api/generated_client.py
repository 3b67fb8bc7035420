"""zeep, kept off the network, with every reply checked against the schemas."""
import zeep
import zeep.wsse
from lxml import etree

from harness.soap import check_message
from harness.waiting import PATIENCE


class ConfinedTransport(zeep.Transport):
    def __init__(self, allowed):
        super().__init__(timeout=PATIENCE, operation_timeout=PATIENCE)
        self.session.trust_env = False
        self.allowed = allowed

    def load(self, url):
        assert self.allowed(url), f"the WSDL asks for {url}"
        return super().load(url)

    def post(self, address, message, headers):
        response = super().post(address, message, headers)
        check_message(etree.fromstring(response.content))
        return response


def load(wsdl, token, allowed):
    return zeep.Client(str(wsdl), transport=ConfinedTransport(allowed), wsse=zeep.wsse.UsernameToken("anyone", token))


def definition(client, document):
    """The document's root as one of zeep's own objects."""
    root = etree.fromstring(document)
    return client.get_element(root.tag).parse(root, client.wsdl.types)
