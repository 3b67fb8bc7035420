#include "service/soap/call.h"

namespace gridgate::soap {

void Call::read(const xml::Element& parent, const std::vector<xml::Vocabulary>& vocabularies) const {
    xml::Reader reader(core.context().settings.ignoredNamespaces);
    reader.readChildren(parent, vocabularies);
    reader.finish();
}

std::string Call::idempotencyKey(const std::string& fromElement) const {
    constexpr size_t kLongestKey = 256;
    const std::string fromHeader = request.header("idempotency-key");
    if (!fromHeader.empty() && !fromElement.empty() && fromHeader != fromElement) {
        fail(ErrorKind::Invalid, "the Idempotency-Key header and IdempotentActivityID differ; send one");
    }
    std::string key = fromHeader.empty() ? fromElement : fromHeader;
    if (key.size() > kLongestKey || key != wellFormed(key)) {
        fail(ErrorKind::Invalid, "an idempotency key must be UTF-8 text of at most {} bytes", kLongestKey);
    }
    return key;
}

xml::Rule embedded(std::string_view name, const xml::Element*& element) {
    return {.name = name, .read = [&element](const xml::Element& found) { element = &found; }, .emptyMatters = true};
}

}  // namespace gridgate::soap
