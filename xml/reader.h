// Reads a document by rules, so that every element is either used or reported. It is strict about meaning and not
// about form: children come in any order, values may be padded, and an empty element counts as absent.
#pragma once

#include <functional>
#include <optional>

#include "model/names.h"
#include "model/time.h"
#include "xml/element.h"

namespace gridgate::xml {

using Read = std::function<void(const Element&)>;

struct Rule {
    std::string_view name;
    Read read;
    bool repeats = false;
    bool emptyMatters = false;
    std::vector<std::string_view> attributes{};
};

// The rules for children in any of these namespaces.
struct Vocabulary {
    std::vector<std::string_view> uris;
    std::vector<Rule> rules;
};

// Collects problems instead of stopping at the first. For one document and one thread.
class Reader {
public:
    // Elements and attributes in the ignored namespaces are passed over.
    explicit Reader(Strings ignoredNamespaces = {}) : ignored_(std::move(ignoredNamespaces)) {}

    void readChildren(const Element& parent, const std::vector<Vocabulary>& vocabularies);

    // A Read that stores what `value` makes of the element and its children.
    template <class Target, class Value>
    Read into(Target& target, Value value) {
        return [this, &target, value](const Element& element) { target = value(*this, element); };
    }

    // Keeps the problems that the action throws.
    void attempt(const std::function<void()>& action);
    bool isFaultless() const { return problems_.empty(); }

    // Runs a check that only makes sense if all was read well.
    void ifFaultless(const std::function<void()>& check);

    // Throws an Error with all the problems, if there are any. It is Unsupported only if all of them are.
    void finish() const;

private:
    void readChild(const Element& parent, const Element& child, const std::vector<Vocabulary>& vocabularies,
                   std::vector<const Rule*>& used);
    void checkAttributes(const Element& element, const Rule& rule) const;

    Strings ignored_;
    std::vector<Problem> problems_;
    ErrorKind kind_ = ErrorKind::Unsupported;
};

// The value of an element. Each throws Error if it has children or the wrong kind of text.
const std::string& exactText(const Element& element);
std::string token(const Element& element);
bool boolean(const Element& element);
int64_t wholeNumber(const Element& element);
Seconds duration(const Element& element);
Time dateTime(const Element& element);

template <Named Enum>
Enum enumerated(const Element& element) {
    const std::string text = token(element);
    if (const std::optional<Enum> value = parseName<Enum>(text)) return *value;
    element.reject("is \"{}\"; it must be one of {}{}", excerpt(text), join(namesOf(Enum{}), ", "),
                   suggestion(text, namesOf(Enum{})));
}

std::optional<bool> parseBoolean(std::string_view text);

// A Read that stores what `value` makes of the element.
template <class Target, class Value>
Read into(Target& target, Value value) {
    return [&target, value](const Element& element) { target = value(element); };
}

// A Read that adds the element's token to a container.
template <class Container>
Read addTo(Container& container) {
    return [&container](const Element& element) { container.insert(container.end(), token(element)); };
}

// A Read that refuses an element that is known but that gridgate cannot honour.
Read unsupported(std::string_view advice = "remove it");

}  // namespace gridgate::xml
