#include "jsdl/credentials.h"

#include "model/url.h"

namespace gridgate::jsdl {
namespace {

void maskAll(xml::Element& element) {
    if (!trim(element.text).empty()) element.text = "x";
    for (xml::Element& child : element.children) maskAll(child);
}

// Any of a sweep's values may become a URL.
void forEachUrl(xml::Element& element, const auto& change) {
    const std::initializer_list<std::string_view> holders = {"URI", "Source", "Target", "Value"};
    if (isAmong(element.name, holders)) change(element.text);
    for (xml::Element& child : element.children) forEachUrl(child, change);
}

void removeCredentials(xml::Element& element) {
    std::erase_if(element.children, isCredential);
    for (xml::Element& child : element.children) removeCredentials(child);
}

bool maskElements(xml::Element& element) {
    if (isCredential(element)) return maskAll(element), true;
    return std::ranges::count_if(element.children, maskElements) > 0;
}

}  // namespace

bool isCredential(const xml::Element& element) {
    return element.name == "Credential" || element.name == "Password" || contains(element.uri, "wss-wssecurity-secext");
}

xml::Element withoutCredentials(xml::Element element) {
    forEachUrl(element, [](std::string& url) {
        const auto [offset, length] = passwordIn(url);
        url.erase(offset, length);
        const auto [start, size] = signatureIn(url);
        if (size > 0) url.replace(start, size, "x");
    });
    removeCredentials(element);
    return element;
}

bool maskCredentials(xml::Element& element) {
    bool found = maskElements(element);
    forEachUrl(element, [&](std::string& url) {
        const auto [offset, length] = passwordIn(url);
        if (length > 0) url.replace(offset + 1, length - 1, length - 1, 'x');
        const auto [start, size] = signatureIn(url);
        url.replace(start, size, size, 'x');
        found = found || length > 0 || size > 0;
    });
    return found;
}

}  // namespace gridgate::jsdl
