#include "gridgate/bes/literal_xml.h"

#include <strings.h>

#include <algorithm>
#include <optional>

#include "gridgate/bes/error.h"

namespace gridgate::bes {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr size_t kNowhere = std::string_view::npos;

// Something that starts with "<".
struct Markup {
    enum Kind { StartTag, EndTag, EmptyTag, Remark, CharacterData, Declaration } kind;  // a Remark means nothing
    size_t begin;
    size_t end;  // just after it
};

// The first at or after `from`. Nothing if there is none, or it does not end.
std::optional<Markup> nextMarkup(std::string_view text, size_t from) {
    constexpr struct {
        std::string_view opening, closing;
        Markup::Kind kind;
    } kForms[] = {{"<!--", "-->", Markup::Remark},
                  {"<?", "?>", Markup::Remark},
                  {"<![CDATA[", "]]>", Markup::CharacterData},
                  {"<!", ">", Markup::Declaration},
                  {"</", ">", Markup::EndTag}};
    const size_t begin = text.find('<', from);
    if (begin == kNowhere) return std::nullopt;
    for (const auto& [opening, closing, kind] : kForms) {
        if (!text.substr(begin).starts_with(opening)) continue;
        const size_t at = text.find(closing, begin + opening.size());
        return at == kNowhere ? std::nullopt : std::optional(Markup{kind, begin, at + closing.size()});
    }
    // An attribute's value may have ">" in it.
    for (size_t at = text.find_first_of("\"'>", begin); at != kNowhere; at = text.find_first_of("\"'>", at + 1)) {
        if (text[at] == '>') return Markup{text[at - 1] == '/' ? Markup::EmptyTag : Markup::StartTag, begin, at + 1};
        at = text.find(text[at], at + 1);
        if (at == kNowhere) break;
    }
    return std::nullopt;
}

// The elements at the top level of the text, as parts of it. Nothing if the tags are not balanced.
std::optional<std::vector<std::string_view>> elementsIn(std::string_view text) {
    std::vector<std::string_view> elements;
    size_t depth = 0, begin = 0;
    for (auto markup = nextMarkup(text, 0); markup; markup = nextMarkup(text, markup->end)) {
        if (markup->kind == Markup::Remark || markup->kind == Markup::CharacterData) continue;
        if (markup->kind == Markup::Declaration || (markup->kind == Markup::EndTag && depth == 0)) return std::nullopt;
        if (depth == 0) begin = markup->begin;
        if (markup->kind == Markup::StartTag) ++depth;
        if (markup->kind == Markup::EndTag) --depth;
        if (depth == 0) elements.push_back(text.substr(begin, markup->end - begin));
    }
    return depth == 0 ? std::optional(elements) : std::nullopt;
}

std::string_view qualifiedNameOf(std::string_view element) {
    return element.substr(1, element.find_first_of(" \t\r\n/>") - 1);
}

std::string_view contentOf(std::string_view element) {
    const Markup start = nextMarkup(element, 0).value();
    return start.kind == Markup::EmptyTag ? "" : element.substr(start.end, element.rfind('<') - start.end);
}

// Those at the top level of the text that have this name, whatever their prefix.
std::vector<std::string_view> elementsCalled(std::string_view name, std::string_view text) {
    std::vector<std::string_view> elements = elementsIn(text).value_or(std::vector<std::string_view>());
    std::erase_if(elements, [&](std::string_view element) {
        const std::string_view qualified = qualifiedNameOf(element);
        return qualified.substr(qualified.find(':') + 1) != name;
    });
    return elements;
}

// Whether there is only what may stand around a root element: white space, comments and processing instructions.
bool isMeaningless(std::string_view text) {
    for (size_t at = text.find_first_not_of(kSpace); at != kNowhere;) {
        const std::optional<Markup> markup = nextMarkup(text, at);
        if (!markup || markup->begin != at || markup->kind != Markup::Remark) return false;
        at = text.find_first_not_of(kSpace, markup->end);
    }
    return true;
}

// The envelope is UTF-8, and the declaration that says otherwise would be dropped. ASCII is the same either way.
void checkEncoding(std::string_view document) {
    const std::string_view declaration = document.substr(0, document.starts_with("<?xml ") ? document.find("?>") : 0);
    const size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
    const bool claimsAnother = quote != kNowhere && ::strncasecmp(std::string(declaration.substr(quote + 1)).c_str(),
                                                                  "utf-8", std::string_view("utf-8").size()) != 0;
    const bool isAscii = std::ranges::all_of(document, [](unsigned char c) { return c < 0x80; });
    if (document.find('\0') != kNowhere || (claimsAnother && !isAscii))
        throw ArgumentError("the document is not in UTF-8; convert it, and its XML declaration");
}

// BES has this one element in its own namespace. gridgated gives it a prefix that nothing else uses, and declares on it
// every namespace that it needs. So to bind that prefix to JSDL's namespace is enough.
std::string asJsdl(std::string_view element) {
    const std::string_view name = qualifiedNameOf(element);
    const std::string attribute = " xmlns:" + std::string(name.substr(0, name.find(':'))) + "=\"";
    const size_t at = element.substr(0, nextMarkup(element, 0).value().end).find(attribute);
    if (at == kNowhere) throw ReplyError("the reply has a JobDefinition that does not declare its namespaces");
    const size_t uri = at + attribute.size();
    return std::string(element).replace(uri, element.find('"', uri) - uri, "http://schemas.ggf.org/jsdl/2005/11/jsdl");
}

}  // namespace

std::string embeddable(std::string_view document) {
    if (document.starts_with("\xEF\xBB\xBF")) document.remove_prefix(3);
    checkEncoding(document);
    if (const auto elements = elementsIn(document); elements && elements->size() == 1) {
        const std::string_view root = elements->front();
        const std::string_view before = document.substr(0, root.data() - document.data());
        if (isMeaningless(before) && isMeaningless(document.substr(before.size() + root.size())))
            return std::string(std::ranges::count(before, '\n'), '\n').append(root);
    }
    throw ArgumentError("the document must be one XML element, with every tag closed and no DOCTYPE");
}

std::vector<std::string> jobDefinitionsIn(std::string_view envelope) {
    std::string_view content = envelope;
    for (const std::string_view name : {"Envelope", "Body", "GetActivityDocumentsResponse"}) {
        const std::vector<std::string_view> found = elementsCalled(name, content);
        if (found.empty()) return {};
        content = contentOf(found.front());
    }
    std::vector<std::string> definitions;
    for (const std::string_view response : elementsCalled("Response", content)) {
        const std::vector<std::string_view> found = elementsCalled("JobDefinition", contentOf(response));
        definitions.push_back(found.empty() ? "" : asJsdl(found.front()));
    }
    return definitions;
}

}  // namespace gridgate::bes
