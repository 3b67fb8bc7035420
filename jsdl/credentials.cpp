#include "jsdl/credentials.h"

#include "model/text.h"

namespace gridgate::jsdl {
namespace {

bool isCredential(const xml::Element& element) {
    return element.name == "Credential" || element.name == "Password" || contains(element.uri, "wss-wssecurity-secext");
}

void removePassword(std::string& uri) {
    const size_t scheme = uri.find("://");
    if (scheme == std::string::npos) return;
    const size_t authority = scheme + 3;
    const size_t at = uri.substr(0, uri.find_first_of("/?#", authority)).rfind('@');
    if (const size_t colon = uri.find(':', authority); at != std::string::npos && colon < at)
        uri.erase(colon, at - colon);
}

}  // namespace

xml::Element withoutCredentials(xml::Element element) {
    if (element.name == "URI") removePassword(element.text);
    std::erase_if(element.children, isCredential);
    for (xml::Element& child : element.children) child = withoutCredentials(std::move(child));
    return element;
}

}  // namespace gridgate::jsdl
