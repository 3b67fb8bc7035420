#include "service/soap/headers.h"

#include "protocol/namespaces.h"
#include "xml/reader.h"

namespace gridgate::soap {
namespace {

const std::vector<xml::Element>& headersOf(const xml::Element& envelope) {
    static const std::vector<xml::Element> none;
    const xml::Element* header = envelope.child("Header");
    return header == nullptr ? none : header->children;
}

// Clients use several versions of WS-Addressing's namespace, and a misspelt one from the BES WSDL.
bool isAddressing(const xml::Element& header) {
    return header.uri.ends_with("/addressing");
}

}  // namespace

std::string messageId(const xml::Element& envelope) {
    for (const xml::Element& header : headersOf(envelope)) {
        if (isAddressing(header) && header.name == "MessageID") return std::string(trim(header.text));
    }
    return "";
}

Secrets passwords(const xml::Element& envelope) {
    Secrets found;
    for (const xml::Element& header : headersOf(envelope)) {
        if (!header.is(protocol::kSecurity, "Security")) continue;
        for (const xml::Element& item : header.children) {
            if (item.name == "Signature") {
                item.fail(ErrorKind::NotAuthorized,
                          "is not supported: gridgate cannot check a signed message; send it "
                          "unsigned, with a password or a personal token in a UsernameToken");
            }
            const xml::Element* password = item.name == "UsernameToken" ? item.child("Password") : nullptr;
            if (password == nullptr) continue;
            if (password->attribute("Type").ends_with("PasswordDigest")) {
                password->fail(ErrorKind::NotAuthorized,
                               "is a PasswordDigest, which is not supported; send PasswordText");
            }
            found.push_back({item.childText("Username"), item.childText("Password")});
        }
    }
    return found;
}

void checkUnderstood(const xml::Element& envelope) {
    const auto isDemand = [](const xml::Attribute& attribute) {
        return attribute.uri == protocol::kSoap && attribute.name == "mustUnderstand" &&
               xml::parseBoolean(attribute.value) == true;
    };
    for (const xml::Element& header : headersOf(envelope)) {
        if (isAddressing(header) || header.is(protocol::kSecurity, "Security")) continue;
        if (std::ranges::any_of(header.attributes, isDemand)) {
            header.fail(ErrorKind::NotUnderstood, "(namespace {}) is marked mustUnderstand, but is not supported",
                        header.uri);
        }
    }
}

}  // namespace gridgate::soap
