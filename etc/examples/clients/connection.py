"""What the three examples share: a zeep client for the service in GRIDGATE_URL, with the token in GRIDGATE_TOKEN."""
import os
from typing import Any

import zeep

URL = os.environ["GRIDGATE_URL"].rstrip("/") + "/"


def connect() -> Any:
    transport = zeep.Transport()  # type: ignore[no-untyped-call]
    transport.session.headers["Authorization"] = "Bearer " + os.environ["GRIDGATE_TOKEN"]
    return zeep.Client(URL + "?wsdl", transport=transport)  # type: ignore[no-untyped-call]


def wildcard(client: Any, element: str, *text: str, **children: object) -> Any:
    """An element for a place where a schema takes any."""
    kind = client.get_element(element)
    return zeep.xsd.AnyObject(kind, kind(*text, **children))  # type: ignore[no-untyped-call]
