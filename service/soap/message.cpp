#include "service/soap/message.h"

namespace gridgate::soap {

void Message::read(const xml::Element& parent, const std::vector<xml::Vocabulary>& vocabularies) const {
    xml::Reader reader(settings.ignoredNamespaces);
    reader.readChildren(parent, vocabularies);
    reader.finish();
}

std::string Message::idempotencyKey(const std::string& fromElement) const {
    const std::string fromHeader = request.idempotencyKey();
    if (!fromHeader.empty() && !fromElement.empty() && fromHeader != fromElement) {
        fail(ErrorKind::Invalid, "the Idempotency-Key header and IdempotentActivityID differ; send one");
    }
    return fromHeader.empty() ? fromElement : fromHeader;
}

xml::Rule embedded(std::string_view name, const xml::Element*& element) {
    return {.name = name, .read = [&element](const xml::Element& found) { element = &found; }, .emptyMatters = true};
}

}  // namespace gridgate::soap
