#include "service/rest/query.h"

#include "forms/json_value.h"

namespace gridgate::rest {
namespace {

template <class T>
T parsedAs(std::optional<T> parsed, std::string_view name, const std::string& text, std::string_view wanted) {
    if (!parsed) failElement(ErrorKind::Invalid, name, "is \"{}\"; it must be {}", excerpt(text), wanted);
    return *parsed;
}

}  // namespace

void readParameter(std::string_view /*name*/, const std::string& text, std::string& value) {
    value = text;
}

void readParameter(std::string_view /*name*/, const std::string& text, Strings& values) {
    values.push_back(text);
}

void readParameter(std::string_view name, const std::string& text, bool& value) {
    constexpr std::pair<std::string_view, bool> kFlags[] = {
        {"", true}, {"true", true}, {"1", true}, {"false", false}, {"0", false}};
    value = parsedAs(lookUp(kFlags, text), name, text, "true or false");
}

void readParameter(std::string_view name, const std::string& text, int64_t& value) {
    value = parsedAs(parseNumber(text), name, text, "a whole number");
}

void readParameter(std::string_view name, const std::string& text, Seconds& value) {
    value = parsedAs(forms::parseSeconds(text), name, text, "a number of seconds, or a duration such as 10m");
}

void readParameter(std::string_view name, const std::string& text, Time& value) {
    value = parsedAs(parseTime(text), name, text, "a time such as 2031-03-01T00:00:00Z");
}

void failOnParameter(const std::string& name, const Strings& known) {
    fail(ErrorKind::Invalid, "\"{}\" is not a {} of this route; {}", excerpt(name),
         isAmong("state", known) ? "filter or a parameter" : "parameter",
         known.empty() ? "it takes none" : "use " + join(known, ", "));
}

}  // namespace gridgate::rest
