// Finds nodes by XPath 1.0, with libxml2. For one thread.
#pragma once

#include <map>
#include <optional>

#include "xml/element.h"

namespace gridgate::xml {

// An element's text or an attribute, by its position, so that it holds for every copy of the document.
struct Place {
    std::vector<size_t> children{};  // the way down from the root
    std::optional<size_t> attribute{};

    std::string& textIn(Element& root) const;

    bool operator==(const Place&) const = default;
};

class XPath {
public:
    using Prefixes = std::map<std::string, std::string>;

    explicit XPath(const Element& root);
    ~XPath();

    // A text node stands for its element. Nothing if the expression is wrong or gives no set of nodes, or once the
    // expressions have taken too many steps in all.
    std::optional<std::vector<Place>> select(const std::string& expression, const Prefixes& prefixes);

private:
    struct Tree;

    std::unique_ptr<Tree> tree_;
};

}  // namespace gridgate::xml
