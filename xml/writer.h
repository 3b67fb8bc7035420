// Writes well-formed UTF-8 XML. Text and attribute values are escaped; names are the caller's own.
#pragma once

#include <string>
#include <vector>

#include "xml/element.h"

namespace gridgate::xml {

enum class Layout { Compact, Indented };

class Writer {
public:
    explicit Writer(Layout layout = Layout::Compact) : layout_(layout) {}

    Writer& open(std::string_view name);
    Writer& attribute(std::string_view name, std::string_view value);
    Writer& text(std::string_view value);
    Writer& close();

    Writer& leaf(std::string_view name, std::string_view value) { return open(name).text(value).close(); }

    // Like leaf(), but writes nothing for empty text.
    Writer& leafIfAny(std::string_view name, std::string_view value) {
        return value.empty() ? *this : leaf(name, value);
    }

    // Adds XML that another Writer made.
    Writer& insert(std::string_view xml);

    // Copies an element, with every namespace that is in scope for it. Elements are moved down to the lines that they
    // had, so that a fault about the copy gives the line in the original.
    Writer& copy(const Element& element);

    // Copies an element under another name. It starts on the current line.
    Writer& copyAs(const Element& element, std::string_view uri, std::string_view name);

    // Gives up the text so far, and goes on inside the element that is open.
    std::string takeSoFar();

    // Closes all that is open, and gives up the text.
    std::string finish();

private:
    void endStartTag();
    void indent(size_t depth);
    void escape(std::string_view value, bool keepLayout);
    void declare(const Scope* scope, const Scope* alreadyDeclared);
    void copyContent(const Element& element, int lineOffset);

    Layout layout_;
    std::string out_;
    std::vector<std::string> open_;
    bool inStartTag_ = false;
    int line_ = 1;
};

// The element as a document of its own.
std::string serialise(const Element& element);

}  // namespace gridgate::xml
