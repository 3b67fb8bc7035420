#include "xml/element.h"

#include "model/text.h"

namespace gridgate::xml {

const Element* Element::child(std::string_view childName) const {
    const auto found = std::ranges::find(children, childName, &Element::name);
    return found == children.end() ? nullptr : &*found;
}

const Element* Element::find(std::string_view wanted) const {
    if (name == wanted) return this;
    for (const Element& inner : children) {
        if (const Element* found = inner.find(wanted)) return found;
    }
    return nullptr;
}

std::string Element::childText(std::string_view childName) const {
    const Element* found = child(childName);
    return found == nullptr ? "" : std::string(trim(found->text));
}

std::string Element::attribute(std::string_view attributeName) const {
    const auto found = std::ranges::find(attributes, attributeName, &Attribute::qualifiedName);
    return found == attributes.end() ? "" : std::string(trim(found->value));
}

}  // namespace gridgate::xml
