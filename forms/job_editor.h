// Changes a JobDefinition by the names of its elements, and keeps them in the order that the schemas want.
//
// A name is that of a JSDL element that holds text or an amount, such as JobName, Executable or TotalCPUCount. Any
// other name is one of gridgate's extensions. Text that XML cannot carry is thrown as Error.
#pragma once

#include <set>
#include <utility>

#include "xml/element.h"

namespace gridgate::forms {

// Gives the text, or throws if XML cannot carry it. Replacing a byte would run a different command.
const std::string& carried(const std::string& text);

class JobEditor {
public:
    // An empty job.
    JobEditor();
    explicit JobEditor(xml::Element definition) : definition_(std::move(definition)) {}

    const xml::Element& document() const { return definition_; }

    // Of the first such element. Empty, or nothing, if there is none.
    std::string text(std::string_view name) const;
    std::optional<int64_t> number(std::string_view name) const { return parseNumber(text(name)); }
    bool has(std::string_view name) const { return definition_.find(name) != nullptr; }

    // Makes it the only such element.
    void set(std::string_view name, const std::string& text);
    void set(std::string_view name, int64_t number) { set(name, std::to_string(number)); }

    // Adds one more, unless one with that text is there. Arguments are always added.
    void add(std::string_view name, const std::string& text);

    // For Environment, Label and Resource, which go by their name attribute.
    void setNamed(std::string_view name, const std::string& key, const std::string& text);

    // The same for a key that the job is known to lack. It is quick however large the job is.
    void addNamed(std::string_view name, const std::string& key, const std::string& text);

    // It may have any bytes but NUL.
    void setScript(const std::string& script);

    // For an extension that has children or attributes. It must have been made by newElement().
    void addExtension(xml::Element element);

    // An input for the job's folder. Without a URL, it is to be uploaded.
    void addInput(const std::string& name, const std::string& url, bool unpacks = false) {
        addStaging(name, "Source", url, unpacks ? "gg:Unpack" : "");
    }

    // `end` is Source, Target or empty. `flag`, unless it is empty, is an extension that is set to true.
    void addStaging(const std::string& name, std::string_view end, const std::string& url, std::string_view flag = "");

    void remove(const Strings& names);

    // The names that have been set or added since the last call.
    std::set<std::string> takeChanged() { return std::exchange(changed_, {}); }

private:
    xml::Element& parentFor(std::string_view name);
    xml::Element& insert(std::string_view name, const std::string& text);

    xml::Element definition_;
    std::set<std::string> changed_;
};

}  // namespace gridgate::forms
