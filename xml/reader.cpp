#include "xml/reader.h"

namespace gridgate::xml {
namespace {

constexpr size_t kMostProblems = 50;

bool isEmpty(const Element& element) {
    return element.children.empty() && trim(element.text).empty();
}

// These say nothing about the job.
bool isBookkeeping(const Attribute& attribute) {
    return attribute.qualifiedName == "id" || attribute.uri == "http://www.w3.org/2001/XMLSchema-instance" ||
           attribute.uri == "http://www.w3.org/XML/1998/namespace";
}

[[noreturn]] void reportUnknown(const Element& parent, const Element& child,
                                const std::vector<Vocabulary>& vocabularies) {
    for (const Vocabulary& vocabulary : vocabularies) {
        if (std::ranges::find(vocabulary.rules, child.name, &Rule::name) == vocabulary.rules.end()) continue;
        child.reject("is in the namespace \"{}\"; it must be in \"{}\"", child.uri, vocabulary.uris.front());
    }
    const bool ours =
        std::ranges::any_of(vocabularies, [&](const auto& each) { return isAmong(child.uri, each.uris); });
    if (!ours && !child.uri.empty())
        child.fail(ErrorKind::Unsupported, "(namespace {}) is not supported; remove it", child.uri);
    Strings known;
    Strings alike;
    for (const Vocabulary& vocabulary : vocabularies) {
        for (const Rule& rule : vocabulary.rules) {
            known.emplace_back(rule.name);
            if (isAmong(child.uri, vocabulary.uris)) alike.emplace_back(rule.name);
        }
    }
    std::string advice = suggestion(child.name, known);
    if (advice.empty()) advice = alike.empty() ? "; remove it" : "; it may have " + join(alike, ", ");
    child.reject("is not an element of {}{}", parent.name, advice);
}

}  // namespace

void Reader::readChildren(const Element& parent, const std::vector<Vocabulary>& vocabularies) {
    const auto rejectText = [&](std::string_view text) {
        if (trim(text).empty()) return;
        attempt([&] { parent.reject("has the text \"{}\" where elements belong", excerpt(text)); });
    };
    rejectText(parent.text);
    std::vector<const Rule*> used;
    for (const Element& child : parent.children) {
        if (problems_.size() >= kMostProblems) return;
        attempt([&] { readChild(parent, child, vocabularies, used); });
        rejectText(child.tail);
    }
}

void Reader::readChild(const Element& parent, const Element& child, const std::vector<Vocabulary>& vocabularies,
                       std::vector<const Rule*>& used) {
    for (const Vocabulary& vocabulary : vocabularies) {
        const auto rule = std::ranges::find(vocabulary.rules, child.name, &Rule::name);
        if (rule == vocabulary.rules.end() || !isAmong(child.uri, vocabulary.uris)) continue;
        if (isEmpty(child) && !rule->emptyMatters) return;
        if (!rule->repeats) {
            if (isAmong(&*rule, used)) child.reject("appears twice in {}; keep one", parent.name);
            used.push_back(&*rule);
        }
        try {
            rule->read(child);
        } catch (const Error& error) {  // a misspelt attribute may be its cause
            if (error.kind() != ErrorKind::Unsupported) attempt([&] { checkAttributes(child, *rule); });
            throw;
        }
        return checkAttributes(child, *rule);
    }
    if (!isAmong(child.uri, ignored_)) reportUnknown(parent, child, vocabularies);
}

void Reader::checkAttributes(const Element& element, const Rule& rule) const {
    for (const Attribute& attribute : element.attributes) {
        const bool known = isAmong(attribute.qualifiedName, rule.attributes);
        if (known || isBookkeeping(attribute) || isAmong(attribute.uri, ignored_)) continue;
        const std::string advice = suggestion(attribute.name, {rule.attributes.begin(), rule.attributes.end()});
        element.fail(attribute.uri.empty() ? ErrorKind::Invalid : ErrorKind::Unsupported,
                     "has the unknown attribute {}{}", attribute.qualifiedName,
                     advice.empty() ? "; remove it" : advice);
    }
}

void Reader::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        problems_.insert(problems_.end(), error.problems().begin(), error.problems().end());
        if (error.kind() != ErrorKind::Unsupported) kind_ = ErrorKind::Invalid;
    }
}

void Reader::ifFaultless(const std::function<void()>& check) {
    if (problems_.empty()) attempt(check);
}

void Reader::finish() const {
    if (!problems_.empty()) throw Error(kind_, problems_);
}

const std::string& exactText(const Element& element) {
    if (!element.children.empty()) element.reject("holds the element {}; it takes text", element.children[0].name);
    return element.text;
}

std::string token(const Element& element) {
    return std::string(trim(exactText(element)));
}

std::optional<bool> parseBoolean(std::string_view text) {
    const std::string lower = lowerCase(trim(text));
    if (lower == "true" || lower == "1") return true;
    if (lower == "false" || lower == "0") return false;
    return std::nullopt;
}

bool boolean(const Element& element) {
    const std::optional<bool> value = parseBoolean(exactText(element));
    if (!value) element.reject("is \"{}\"; it must be true or false", excerpt(element.text));
    return *value;
}

int64_t wholeNumber(const Element& element) {
    const std::optional<double> value = parseNumber<double>(exactText(element));
    if (value && *value > 0x1p53) element.reject("is {}, which is too large", excerpt(element.text));
    if (!value || !(*value >= 0) || *value != static_cast<double>(static_cast<int64_t>(*value))) {
        element.reject("is \"{}\"; it must be a whole number, 0 or more", excerpt(element.text));
    }
    return static_cast<int64_t>(*value);
}

Seconds duration(const Element& element) {
    const std::optional<Seconds> value = parseXsdDuration(exactText(element));
    if (!value || *value == Seconds(0)) {
        element.reject("is \"{}\"; it must be above zero, in days, hours, minutes and seconds, such as PT90M or P1DT2H",
                       excerpt(element.text));
    }
    return *value;
}

Time dateTime(const Element& element) {
    const std::string text = token(element);
    if (const std::optional<Time> time = parseTime(text)) return *time;
    if (parseTime(text + "Z")) element.reject("{} has no time zone; add Z for UTC, or an offset such as +01:00", text);
    element.reject("is \"{}\"; it must be a time such as 2031-03-04T10:00:00Z", excerpt(text));
}

Read unsupported(std::string_view advice) {
    return [advice](const Element& element) { element.fail(ErrorKind::Unsupported, "is not supported; {}", advice); };
}

}  // namespace gridgate::xml
