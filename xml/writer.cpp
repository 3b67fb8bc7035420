#include "xml/writer.h"

#include <set>
#include <utility>

#include "model/text.h"

namespace gridgate::xml {
namespace {

bool isDeclared(const Scope* scope, const std::string& prefix) {
    for (; scope != nullptr; scope = scope->outer.get()) {
        if (std::ranges::any_of(scope->prefixes, [&](const auto& entry) { return entry.first == prefix; })) return true;
    }
    return false;
}

}  // namespace

Writer& Writer::open(std::string_view name) {
    endStartTag();
    indent(open_.size());
    out_.append("<").append(name);
    open_.emplace_back(name);
    inStartTag_ = true;
    return *this;
}

Writer& Writer::attribute(std::string_view name, std::string_view value) {
    out_.append(" ").append(name).append("=\"");
    escape(value, false);
    out_ += '"';
    return *this;
}

Writer& Writer::text(std::string_view value) {
    if (!value.empty()) endStartTag();
    escape(value, true);
    return *this;
}

Writer& Writer::close() {
    if (inStartTag_) {
        out_ += "/>";
    } else {
        indent(open_.size() - 1);
        out_.append("</").append(open_.back()).append(">");
    }
    inStartTag_ = false;
    open_.pop_back();
    return *this;
}

Writer& Writer::insert(std::string_view xml) {
    endStartTag();
    out_ += xml;
    return *this;
}

Writer& Writer::copy(const Element& element) {
    open(element.qualifiedName).declare(element.scope.get(), nullptr);
    copyContent(element, 0);
    return close();
}

Writer& Writer::copyAs(const Element& element, std::string_view uri, std::string_view name) {
    std::string prefix = "ns";
    while (isDeclared(element.scope.get(), prefix)) prefix += '_';
    open(fmt::format("{}:{}", prefix, name)).attribute("xmlns:" + prefix, uri).declare(element.scope.get(), nullptr);
    copyContent(element, line_ - element.line);
    return close();
}

std::string Writer::takeSoFar() {
    endStartTag();
    return std::exchange(out_, {});
}

std::string Writer::finish() {
    while (!open_.empty()) close();
    return std::move(out_);
}

void Writer::endStartTag() {
    if (inStartTag_) out_ += '>';
    inStartTag_ = false;
}

// Only after a tag: text never ends in ">", which is escaped.
void Writer::indent(size_t depth) {
    if (layout_ == Layout::Indented && (out_.empty() ? depth > 0 : out_.ends_with('>')))
        out_.append("\n").append(2 * depth, ' ');
}

void Writer::escape(std::string_view value, bool keepLayout) {
    for (const char c : wellFormed(value)) {
        switch (c) {
        case '<': out_ += "&lt;"; break;
        case '>': out_ += "&gt;"; break;
        case '&': out_ += "&amp;"; break;
        case '"': out_ += keepLayout ? "\"" : "&quot;"; break;
        case '\t': out_ += keepLayout ? "\t" : "&#9;"; break;
        case '\n': out_ += keepLayout ? "\n" : "&#10;"; break;
        case '\r': out_ += "&#13;"; break;
        default: out_ += c;
        }
        if (c == '\n' && keepLayout) ++line_;
    }
}

void Writer::declare(const Scope* scope, const Scope* alreadyDeclared) {
    std::set<std::string_view> done;
    for (; scope != nullptr && scope != alreadyDeclared; scope = scope->outer.get()) {
        for (const auto& [prefix, uri] : scope->prefixes) {
            if (done.insert(prefix).second) attribute(prefix.empty() ? "xmlns" : "xmlns:" + prefix, uri);
        }
    }
}

void Writer::copyContent(const Element& element, int lineOffset) {
    for (const Attribute& each : element.attributes) attribute(each.qualifiedName, each.value);
    for (; line_ < element.line + lineOffset; ++line_) out_ += '\n';
    endStartTag();
    // A value's newlines may have been character references, which took up no line.
    escape(element.text, !element.children.empty());
    for (const Element& child : element.children) {
        open(child.qualifiedName).declare(child.scope.get(), element.scope.get());
        copyContent(child, lineOffset);
        close().text(child.tail);
    }
}

std::string serialise(const Element& element) {
    return Writer().copy(element).finish();
}

}  // namespace gridgate::xml
