// SOAP 1.1 envelopes.
#pragma once

#include "protocol/namespaces.h"
#include "xml/writer.h"

namespace gridgate::protocol {

// The WS-Addressing headers of a reply, sent only if the request had a MessageID.
struct ReplyAddressing {
    std::string relatesTo{};
    std::string action{};
};

// A writer inside the Body of a new envelope, on its first line.
// The prefixes soap, wsa, bes, ctl and ardl are declared; there is no default namespace.
xml::Writer startEnvelope(const ReplyAddressing& addressing = {});

// The one element in the Body. Throws Error if the document is not such an envelope.
const xml::Element& bodyOf(const xml::Element& envelope);

}  // namespace gridgate::protocol
