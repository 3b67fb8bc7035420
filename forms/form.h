// A form is a table that says which members a JSON object may have, and which XML element each becomes. The form checks
// only the members' types. What they mean is left to the reader of the XML, so a job means the same in either.
#pragma once

#include <span>

#include "forms/json_value.h"
#include "xml/element.h"

namespace gridgate::forms {

enum class Type {
    Text,
    Name,  // text that chooses something, and so may not be empty
    Flag,
    Count,
    Size,
    Seconds,   // a duration, which the XML has as a number
    Duration,  // a duration, which the XML has as an xsd:duration
    Time,
    Texts,  // a list, with an element for each item
    Names,
    TextsByName,  // an object, with an element for each entry; its name attribute has the entry's name
    CountsByName,
    Objects,  // a list, each of whose items fills in the member's own form
};

struct Form;

struct Member {
    std::string_view name;
    Type type;
    std::string_view path;  // of its element, below the form's; members share the elements on the way
    std::string_view description;
    const Form* items = nullptr;
};

struct Form {
    std::string_view name;            // in the OpenAPI description
    std::span<const Member> members;  // in the order that the XML schema wants

    // Runs after the members have been added to `element`. It throws if one is missing, and adds what the XML needs
    // but the JSON leaves unsaid.
    void (*complete)(const JsonValue& object, xml::Element& element);

    std::string_view required{};  // a member that is always needed, if there is one
};

// An element in one of the namespaces that paths use, such as "posix:Argument". Without a prefix it is JSDL's.
xml::Element newElement(std::string_view name, std::string text = {});

// The XML that a JSON object has become.
//
// Its elements have no lines. Each has a negative number there instead, which stands for the member that it came from.
class FilledForm {
public:
    // `path` leads from the root to the element that the members go in. Throws an Error that names each problem.
    FilledForm(const Form& form, const JsonValue& object, std::string_view path);

    const xml::Element& document() const { return holder_.children.front(); }

    // Words an Error about the document as one about the JSON, with its members' names and pointers.
    Error reworded(const Error& error) const;

private:
    void fill(const Form& form, const JsonValue& object, xml::Element& element, ProblemList& problems);
    void add(const Member& member, const JsonValue& value, xml::Element& parent, ProblemList& problems);
    xml::Element& addLeaf(xml::Element& parent, std::string_view path, const JsonValue& member, const JsonValue& value);
    int numberFor(const JsonValue& value);

    const Form& form_;
    std::vector<JsonValue> sources_;  // an element's line of -1 stands for the first
    xml::Element holder_;
};

}  // namespace gridgate::forms
