#include "forms/form.h"

#include "ardl/reservation_definition.h"
#include "jsdl/namespaces.h"

namespace gridgate::forms {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPrefixes[] = {
    {"", jsdl::kJsdl},     {"posix", jsdl::kPosix},         {"gg", jsdl::kExtensions},
    {"ardl", ardl::kArdl}, {"hpcp", jsdl::kStagingProfile}, {"wsse", jsdl::kSecurity},
};

std::string_view localName(std::string_view name) {
    return split(name, ":").back();
}

// Elements of one namespace share a scope, so the namespace is declared only where it changes.
const std::shared_ptr<const xml::Scope>& scopeFor(std::string_view prefix) {
    static const auto scopes = [] {
        std::map<std::string_view, std::shared_ptr<const xml::Scope>> all;
        for (const auto& [each, uri] : kPrefixes)
            all[each] = std::make_shared<const xml::Scope>(xml::Scope{{{"", std::string(uri)}}, nullptr});
        return all;
    }();
    return scopes.at(prefix);
}

// JSDL takes an amount of 0 for no request at all.
int64_t aboveZero(int64_t amount, const JsonValue& value) {
    if (amount == 0) value.reject("is 0; it must be more, or be left out");
    return amount;
}

std::string textFor(Type type, const JsonValue& value) {
    switch (type) {
    case Type::Flag: return value.flag() ? "true" : "false";
    case Type::Count:
    case Type::CountsByName: return std::to_string(value.wholeNumber());
    case Type::Size: return std::to_string(aboveZero(value.size().count, value));
    case Type::Seconds: return std::to_string(aboveZero(value.duration().count(), value));
    case Type::Duration: return xsdDuration(Seconds(aboveZero(value.duration().count(), value)));
    case Type::Time: return formatTime(value.time());
    case Type::Name:
    case Type::Names:
        // JSDL would take it for absent, and it is nearly always a variable that was never set.
        if (trim(value.text()).empty()) value.reject("is empty; give a value, or leave it out");
        [[fallthrough]];
    default: return value.text();
    }
}

// The element that messages about the member name. For an amount that is the range, and not its Exact.
std::string_view elementOf(const Member& member) {
    const std::vector<std::string_view> steps = split(member.path, "/");
    return localName(steps.back() == "Exact" ? steps.end()[-2] : steps.back());
}

// A name of one word, such as Output, may be in a message as an ordinary word, and is left alone.
std::string withMembersNames(std::string message, const Form& form) {
    const auto isCapital = [](char c) { return c >= 'A' && c <= 'Z'; };
    for (const Member& member : form.members) {
        const std::string element(elementOf(member));
        if (std::ranges::count_if(element, isCapital) < 2 || element == member.name || member.items != nullptr)
            continue;
        const std::vector<std::string_view> around = split(message, element);
        message = join(Strings(around.begin(), around.end()), member.name);
    }
    return message;
}

}  // namespace

xml::Element newElement(std::string_view name, std::string text) {
    xml::Element element;
    element.scope = scopeFor(contains(name, ":") ? split(name, ":").front() : "");
    element.uri = element.scope->prefixes.front().second;
    element.name = element.qualifiedName = localName(name);
    element.text = std::move(text);
    return element;
}

FilledForm::FilledForm(const Form& form, const JsonValue& object, std::string_view path) : form_(form) {
    ProblemList problems;
    fill(form, object, addLeaf(holder_, path, object, object), problems);
    problems.finish();
}

int FilledForm::numberFor(const JsonValue& value) {
    sources_.push_back(value);
    return -static_cast<int>(sources_.size());
}

// The elements on the way stand for `member`, until a second member goes the same way. They then stand for the object.
xml::Element& FilledForm::addLeaf(xml::Element& parent, std::string_view path, const JsonValue& member,
                                  const JsonValue& value) {
    const std::vector<std::string_view> steps = split(path, "/");
    xml::Element* at = &parent;
    for (const std::string_view step : std::span(steps).first(steps.size() - 1)) {
        auto found = std::ranges::find(at->children, localName(step), &xml::Element::name);
        if (found == at->children.end()) {
            found = at->children.insert(found, newElement(step));
            found->line = numberFor(member);
        } else if (sources_.at(-found->line - 1).pointer() != member.pointer()) {
            found->line = parent.line;
        }
        at = &*found;
    }
    xml::Element& leaf = at->children.emplace_back(newElement(steps.back()));
    leaf.line = numberFor(value);
    return leaf;
}

void FilledForm::add(const Member& member, const JsonValue& value, xml::Element& parent, ProblemList& problems) {
    const auto addText = [&](const JsonValue& each, const std::string& name) {
        problems.attempt([&] {
            std::string text = textFor(member.type, each);
            xml::Element& leaf = addLeaf(parent, member.path, value, each);
            leaf.text = std::move(text);
            if (!name.empty()) leaf.attributes = {{"", "name", "name", name}};
        });
    };
    if (member.type == Type::Objects) {
        for (const JsonValue& item : value.items())
            fill(*member.items, item, addLeaf(parent, member.path, value, item), problems);
    } else if (member.type == Type::Texts || member.type == Type::Names) {
        for (const JsonValue& item : value.items()) addText(item, "");
    } else if (member.type == Type::TextsByName || member.type == Type::CountsByName) {
        for (const auto& [name, entry] : value.entries()) addText(entry, name);
    } else {
        addText(value, "");
    }
}

void FilledForm::fill(const Form& form, const JsonValue& object, xml::Element& element, ProblemList& problems) {
    Strings known;
    for (const Member& member : form.members) known.emplace_back(member.name);
    problems.attempt([&] { object.checkMembers(known); });
    for (const Member& member : form.members) {
        if (const std::optional<JsonValue> value = object.member(member.name))
            problems.attempt([&] { add(member, *value, element, problems); });
    }
    // A member that seems to be missing may only be misspelt.
    if (!problems.isEmpty()) return;
    problems.attempt([&] {
        if (!form.required.empty() && !object.member(form.required)) object.rejectLackOf(form.required, "it is needed");
        form.complete(object, element);
    });
}

Error FilledForm::reworded(const Error& error) const {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        const xml::Element* named = problem.line == 0 ? document().find(problem.element) : nullptr;
        const int number = named != nullptr ? named->line : problem.line;
        const JsonValue& source = sources_.at(number < 0 ? -number - 1 : 0);
        const bool opensWithElement = !problem.element.empty() && problem.message.starts_with(problem.element + " ");
        std::string message = problem.message;
        if (opensWithElement && number < 0) message.replace(0, problem.element.size(), source.name());
        problem = {.message = withMembersNames(std::move(message), form_), .pointer = source.pointer()};
    }
    return {error.kind(), std::move(problems)};
}

}  // namespace gridgate::forms
