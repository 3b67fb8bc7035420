#include "service/soap/message.h"

namespace gridgate::soap {

void Message::read(const xml::Element& parent, const std::vector<xml::Vocabulary>& vocabularies) const {
    xml::Reader reader(settings.ignoredNamespaces);
    reader.readChildren(parent, vocabularies);
    reader.finish();
}

std::string Message::idempotencyKey(const std::string& fromElement) const {
    // The header's draft standard puts the key in quotation marks, which are no part of it.
    std::string fromHeader = request.header("idempotency-key");
    if (fromHeader.starts_with('"')) fromHeader.erase(0, 1);
    if (fromHeader.ends_with('"')) fromHeader.pop_back();
    if (!fromHeader.empty() && !fromElement.empty() && fromHeader != fromElement) {
        fail(ErrorKind::Invalid, "the Idempotency-Key header and IdempotentActivityID differ; send one");
    }
    return fromHeader.empty() ? fromElement : fromHeader;
}

xml::Rule embedded(std::string_view name, const xml::Element*& element) {
    return {.name = name, .read = [&element](const xml::Element& found) { element = &found; }, .emptyMatters = true};
}

}  // namespace gridgate::soap
