#include "jsdl/sweep_parameter.h"

#include "jsdl/credentials.h"
#include "jsdl/namespaces.h"
#include "model/url.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

// A path, and the arguments after it if it was inside substring().
struct Match {
    std::string path;
    std::vector<int64_t> numbers{};
};

Match parseMatch(const Element& element) {
    std::string text = xml::token(element);
    if (text.starts_with("fn:substring")) text.erase(0, 3);
    const std::string_view call = trim(std::string_view(text).substr(text.starts_with("substring") ? 9 : 0));
    if (call == text || !call.starts_with('(') || !call.ends_with(')')) return {text};
    Match match{std::string(call.substr(1, call.size() - 2))};
    while (match.numbers.size() < 2 && contains(match.path, ",")) {
        const size_t comma = match.path.rfind(',');
        const std::optional<int32_t> number = parseNumber<int32_t>(match.path.substr(comma + 1));
        if (!number) break;
        match.numbers.insert(match.numbers.begin(), *number);
        match.path.erase(comma);
    }
    if (match.numbers.empty() || std::ranges::min(match.numbers) < 1)
        element.reject("must be substring(PATH, START, LENGTH), with whole numbers from 1");
    return match;
}

// The offset of the character that is `count` after the one at `offset`, or else the end.
size_t advance(std::string_view text, size_t offset, int64_t count) {
    while (offset < text.size() && count > 0) {
        ++offset;
        if (offset == text.size() || (text[offset] & 0xC0) != 0x80) --count;
    }
    return offset;
}

void checkReplaceable(const Element& match, const xml::Place& place, const Element& job) {
    const Element* element = &job;
    for (const size_t index : place.children) {
        element = &element->children[index];
        if (isCredential(*element))
            match.fail(ErrorKind::Unsupported, "selects part of a Credential, which cannot be swept");
    }
    if (!place.attribute && !element->children.empty())
        match.reject("selects {}, which holds elements; select one that holds text", element->name);
}

}  // namespace

bool SweepParameter::overlaps(const SweepParameter& other) const {
    if (place != other.place) return false;
    return offset <= other.offset ? other.offset - offset < length : offset - other.offset < other.length;
}

SweepParameter readParameter(xml::Reader& reader, const Element& node, Element& job, xml::XPath& xpath) {
    xml::XPath::Prefixes prefixes;
    const auto bind = [&](const Element& binding) {
        if (binding.attribute("prefix").empty() || binding.attribute("ns").empty())
            binding.reject("needs the attributes prefix and ns");
        prefixes[binding.attribute("prefix")] = binding.attribute("ns");
    };
    const xml::Rule binding{.name = "NamespaceBinding",
                            .read = bind,
                            .repeats = true,
                            .emptyMatters = true,
                            .attributes = {"prefix", "ns"}};
    reader.readChildren(node, {{{kSweep}, {binding, {"Match", xml::token}}}});
    if (node.childText("Match").empty()) node.reject("needs a Match");
    const Element& element = *node.child("Match");
    for (const xml::Scope* scope = element.scope.get(); scope != nullptr; scope = scope->outer.get())
        prefixes.insert(scope->prefixes.begin(), scope->prefixes.end());

    const Match match = parseMatch(element);
    const auto places = xpath.select(match.path, prefixes);
    if (!places)
        element.reject("\"{}\" is not an XPath for nodes, has a prefix with no NamespaceBinding, or takes too long",
                       excerpt(match.path));
    if (places->empty())
        element.reject("\"{}\" selects nothing; check it, and that each name has its prefix", excerpt(match.path));
    if (places->size() > 1)
        element.reject("\"{}\" selects {} nodes; choose one, as with [1]", excerpt(match.path), places->size());
    SweepParameter parameter{.place = places->front(), .line = element.line};
    checkReplaceable(element, parameter.place, job);
    if (match.numbers.empty()) return parameter;

    const std::string& text = parameter.place.textIn(job);
    parameter.offset = advance(text, 0, match.numbers.front() - 1);
    if (parameter.offset == text.size())
        element.reject("starts at character {}, after the end of the text", match.numbers.front());
    if (match.numbers.size() > 1)
        parameter.length = advance(text, parameter.offset, match.numbers.back()) - parameter.offset;
    const auto [offset, length] = passwordIn(text);
    if (length > 0 && parameter.offset > 0 &&
        parameter.overlaps({.place = parameter.place, .offset = offset, .length = length}))
        element.fail(ErrorKind::Unsupported, "selects a URL's password, which cannot be swept; sweep the whole URL");
    return parameter;
}

}  // namespace gridgate::jsdl
