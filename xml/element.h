// A parsed XML element: a plain value, with no tie to the parser. Comments and processing instructions are dropped.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/error.h"

namespace gridgate::xml {

struct Attribute {
    std::string uri;
    std::string name;
    std::string qualifiedName;
    std::string value;
};

// The namespace prefixes that one element declares, and those declared around it.
struct Scope {
    std::vector<std::pair<std::string, std::string>> prefixes;
    std::shared_ptr<const Scope> outer;
};

struct Element {
    std::string uri;
    std::string name;
    std::string qualifiedName;
    std::vector<Attribute> attributes;
    std::vector<Element> children;
    std::string text;  // before the first child
    std::string tail;  // after this element, before the next
    std::shared_ptr<const Scope> scope;
    int line = 0;  // below 0 in an element that was made from another form of document; see forms/form.h

    bool is(std::string_view otherUri, std::string_view otherName) const {
        return name == otherName && uri == otherUri;
    }

    // The first child of that local name, in any namespace, or null.
    const Element* child(std::string_view childName) const;

    // The first element of that local name at any depth, or null.
    const Element* find(std::string_view wanted) const;

    // The text of the first child of that local name without padding; empty if there is none.
    std::string childText(std::string_view childName) const;

    // The value of an unqualified attribute without padding; empty if there is none.
    std::string attribute(std::string_view attributeName) const;

    // Throws an Error about this element, with a message that opens with its name.
    template <class... Args>
    [[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) const {
        throw Error(kind, Problem{name + " " + fmt::format(format, std::forward<Args>(args)...), name, line});
    }

    template <class... Args>
    [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
        fail(ErrorKind::Invalid, format, std::forward<Args>(args)...);
    }
};

// Runs `action`. Problems that name an element but no line get the line that it has in `document`.
template <class Action>
auto locatingProblems(const Element& document, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        std::vector<Problem> problems = error.problems();
        for (Problem& problem : problems) {
            const Element* element = problem.line == 0 ? document.find(problem.element) : nullptr;
            if (element != nullptr) problem.line = element->line;
        }
        throw Error(error.kind(), std::move(problems));
    }
}

}  // namespace gridgate::xml
