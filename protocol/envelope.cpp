#include "protocol/envelope.h"

namespace gridgate::protocol {

xml::Writer startEnvelope(const ReplyAddressing& addressing) {
    xml::Writer out;
    out.insert(R"(<?xml version="1.0" encoding="UTF-8"?>)")
        .open("soap:Envelope")
        .attribute("xmlns:soap", kSoap)
        .attribute("xmlns:wsa", kAddressing)
        .attribute("xmlns:bes", kFactory)
        .attribute("xmlns:ctl", kControl)
        .attribute("xmlns:ardl", kArdl);
    if (!addressing.relatesTo.empty()) {
        out.open("soap:Header")
            .leaf("wsa:Action", addressing.action)
            .leaf("wsa:RelatesTo", addressing.relatesTo)
            .close();
    }
    out.open("soap:Body");
    return out;
}

const xml::Element& bodyOf(const xml::Element& envelope) {
    if (!envelope.is(kSoap, "Envelope")) {
        envelope.reject("(namespace \"{}\") is not a SOAP 1.1 envelope, which is an Envelope in {}", envelope.uri,
                        kSoap);
    }
    const auto isBody = [](const xml::Element& element) { return element.is(kSoap, "Body"); };
    if (std::ranges::count_if(envelope.children, isBody) != 1) envelope.reject("must have one Body");
    const xml::Element& body = *std::ranges::find_if(envelope.children, isBody);
    if (body.children.size() != 1) body.reject("has {} elements; it must have one", body.children.size());
    return body.children.front();
}

}  // namespace gridgate::protocol
