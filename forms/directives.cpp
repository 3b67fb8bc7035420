#include "forms/directives.h"

#include "model/member_numbers.h"

namespace gridgate::forms {
namespace {

constexpr int64_t kLargestCount = 1'000'000;

struct Found {
    const Option* option = nullptr;
    std::string name;
    std::optional<std::string> attached{};
};

Found findOption(const std::string& word, const Options& options) {
    const bool isLong = word.starts_with("--");
    const size_t equals = isLong ? word.find('=') : std::string::npos;
    Found exact{nullptr, word.substr(0, equals)};
    if (equals != std::string::npos) exact.attached = word.substr(equals + 1);
    const auto isWord = [](const Option& each) { return each.names.size() > 2 && madeOf(each.names.substr(1), "_"); };
    const bool hasWordOptions = std::ranges::any_of(options, isWord);
    const bool mayBeAttached = !isLong && word.size() > 2 && (!hasWordOptions || parseNumber(word.substr(2, 1)));
    std::vector<Found> near;
    for (const Option& option : options) {
        for (const std::string_view name : split(option.names, " ")) {
            if (name == exact.name) return {&option, exact.name, exact.attached};
            if (isLong && exact.name.size() > 3 && name.starts_with(exact.name))
                near.push_back({&option, exact.name, exact.attached});
            if (mayBeAttached && name.size() == 2 && word.starts_with(name) && option.takes == Takes::Value)
                near.push_back({&option, std::string(name), word.substr(name.size())});
        }
    }
    return near.size() == 1 ? near.front() : exact;
}

Strings bareNamesOf(std::string_view names) {
    Strings bare = words(names);
    for (std::string& name : bare) name.erase(0, name.find_first_not_of('-'));
    std::erase_if(bare, [](const std::string& name) { return !madeOf(name, "._-"); });
    return bare;
}

[[noreturn]] void failOnValue(std::string_view text, std::string_view wanted) {
    cannot(fmt::format("has \"{}\"; it must be {}", excerpt(text), wanted));
}

}  // namespace

void obeyOptions(JobDraft& draft, int line, const Strings& words, const Options& options) {
    for (auto word = words.begin(); word != words.end();) {
        const Found found = findOption(*word++, options);
        const Takes takes = found.option != nullptr ? found.option->takes : Takes::Nothing;
        Strings values;
        if (found.attached) values = {*found.attached};
        const size_t wanted = takes == Takes::TwoValues ? 2 : takes == Takes::Value ? 1 : 0;
        while (word != words.end() && (found.option != nullptr ? values.size() < wanted : !word->starts_with('-')))
            values.push_back(*word++);

        const std::string value = join(values, " ");
        const Strings names = bareNamesOf(found.option != nullptr ? found.option->names : found.name);
        draft.obey({line, excerpt(found.name, 40), names, value}, [&] {
            if (!found.name.starts_with('-'))
                cannot("is no option; put a value that has spaces in quotes, and # before a comment");
            if (found.option == nullptr) failAsUnknown();
            if (values.size() < wanted || (wanted > 0 && value.empty())) cannot("needs a value");
            if (takes == Takes::Nothing && found.attached) cannot("takes no value");
            found.option->obey(draft, value);
        });
    }
}

Strings wordsOfDirective(std::string_view line) {
    Strings all;
    bool isInWord = false;
    char quote = 0;
    for (size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (quote == 0 && (c == ' ' || c == '\t')) {
            isInWord = false;
            continue;
        }
        if (!isInWord && c == '#') break;
        if (!std::exchange(isInWord, true)) all.emplace_back();
        if (c == '\\' && quote != '\'' && at + 1 < line.size()) {
            all.back() += line[++at];
        } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
            quote = quote == 0 ? c : '\0';
        } else {
            all.back() += c;
        }
    }
    if (quote != 0) cannot(fmt::format("has a {} that is never closed", quote));
    return all;
}

Strings itemsOf(std::string_view list, char separator) {
    Strings items(1);
    int depth = 0;
    char quote = 0;
    for (const char c : list) {
        if (quote == 0 ? c == '"' || c == '\'' : c == quote) quote = quote == 0 ? c : '\0';
        if (quote == 0) depth = std::max(0, depth + (c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0));
        if (c == separator && quote == 0 && depth == 0) {
            items.emplace_back();
        } else {
            items.back() += c;
        }
    }
    for (std::string& item : items) item = std::string(trim(item));
    std::erase(items, "");
    return items;
}

std::string unquoted(std::string_view text) {
    text = trim(text);
    const bool isQuoted =
        text.size() > 1 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
    return std::string(isQuoted ? text.substr(1, text.size() - 2) : text);
}

std::pair<std::string, std::string> nameAndValue(std::string_view item) {
    const size_t equals = std::min(item.find('='), item.size());
    return {std::string(trim(item.substr(0, equals))), unquoted(item.substr(std::min(equals + 1, item.size())))};
}

int64_t countIn(std::string_view text, int64_t least) {
    const int64_t count = parseNumber(text).value_or(-1);
    if (count < least || count > kLargestCount)
        failOnValue(text, fmt::format("a whole number from {} to {}", least, kLargestCount));
    return count;
}

int64_t bytesIn(std::string_view text, int64_t usualUnit) {
    constexpr int64_t kLargest = 8192 * kGiB;  // so that it can be multiplied by a count
    std::string size = lowerCase(trim(text));
    const bool hasUnit = !parseNumber<double>(size);
    if (size.ends_with("ib")) size.resize(size.size() - 2);
    if (size.ends_with('b')) size.pop_back();
    const std::optional<Bytes> bytes =
        parseSize(hasUnit || usualUnit == 1 ? size : size + (usualUnit == kKiB ? "k" : "m"));
    if (!bytes || bytes->count > kLargest) failOnValue(text, "a size such as 500M or 8G");
    return bytes->count;
}

int64_t secondsIn(std::string_view text, std::initializer_list<int64_t> units, std::string_view form) {
    const std::vector<std::string_view> fields = split(text, ":");
    if (fields.size() > units.size() || trim(text).empty()) failOnValue(text, form);
    int64_t seconds = 0;
    const auto* unit = units.begin();
    for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
        const int64_t amount = field->empty() ? 0 : parseNumber<int32_t>(*field).value_or(-1);
        if (amount < 0) failOnValue(text, form);
        seconds += amount * *unit++;
    }
    return seconds;
}

bool yesIn(std::string_view text) {
    constexpr std::pair<std::string_view, bool> kAnswers[] = {{"y", true}, {"yes", true}, {"n", false}, {"no", false}};
    const std::optional<bool> answer = lookUp(kAnswers, text);
    if (!answer) failOnValue(text, "y or n");
    return *answer;
}

Obey textInto(std::string_view element) {
    return [element](JobDraft& draft, const std::string& value) { draft.set(element, value); };
}

Obey countInto(std::string_view element) {
    return [element](JobDraft& draft, const std::string& value) { draft.set(element, countIn(value)); };
}

Obey turnOn(std::string_view element) {
    return [element](JobDraft& draft, const std::string&) { draft.set(element, "true"); };
}

void isSoAlready(JobDraft& /*draft*/, const std::string& /*value*/) {}

void noteOnlyNamedVariables(JobDraft& draft, const std::string& /*value*/) {
    draft.note(
        "asks for your whole environment, but only variables that are named are sent; add --env NAME for each that the "
        "job needs");
}

Obey refusedFor(std::string_view why) {
    return [why](JobDraft&, const std::string&) { cannot(fmt::format("cannot be honoured: {}", why)); };
}

void failAsUnknown() {
    cannot("has no equivalent in gridgate; if the job needs it, ask whether the site has a --category for it");
}

void setWallTime(JobDraft& draft, int64_t seconds) {
    draft.remove({"WallTimeLimit"});
    if (seconds > 0) return draft.set("WallTime", xsdDuration(Seconds(seconds)));
    draft.remove({"WallTime"});
    draft.note("asks for no limit, so the job gets the site's usual one");
}

void setMemory(JobDraft& draft, const std::string& element, int64_t bytes) {
    if (bytes == 0) cannot("is 0, for all of a host's memory, which not every scheduler knows; name an amount");
    Strings others = {"MemoryPerCpu", "IndividualPhysicalMemory", "TotalPhysicalMemory"};
    std::erase(others, element);
    draft.displace(others);
    draft.set(element, bytes);
}

bool hasMemory(const JobDraft& draft) {
    return draft.has("MemoryPerCpu") || draft.has("IndividualPhysicalMemory") || draft.has("TotalPhysicalMemory");
}

void setGpus(JobDraft& draft, const std::string& element, int64_t count, const std::string& model) {
    draft.displace({element == "Gpus" ? "GpusPerHost" : "Gpus", "GpuModel"});
    draft.set(element, count);
    if (!model.empty() && count > 0) draft.set("GpuModel", model);
}

void setArray(JobDraft& draft, const std::string& indices) {
    const std::vector<std::string_view> parts = split(indices, "%");
    if (parts.size() > 2 || !MemberNumbers::parse(parts.front()))
        failOnValue(indices, "indices such as 0-9, 1-99:2,200 or 1-500%20");
    draft.displace({"MaxRunning"});
    draft.set("Array", std::string(parts.front()));
    if (parts.size() == 2 && countIn(parts.back(), 0) > 0) draft.set("MaxRunning", countIn(parts.back()));
}

std::string patternOf(std::string_view path, Codes codes) {
    std::string pattern;
    while (!path.empty()) {
        const auto code = std::ranges::find_if(codes, [&](const auto& each) { return path.starts_with(each.first); });
        pattern += code != codes.end() ? code->second : path.starts_with('%') ? "%%" : path.substr(0, 1);
        path.remove_prefix(code != codes.end() ? code->first.size() : 1);
    }
    return pattern.starts_with("~/") ? "%H" + pattern.substr(1) : pattern;
}

void setPattern(JobDraft& draft, const std::string& element, const std::string& pattern) {
    draft.remove({element == "OutputPattern" ? "Output" : "Error"});
    draft.set(element, pattern);
}

std::string idOrName(const std::string& written) {
    const std::string_view start = split(written, "_").front();
    const bool isActivity = start.size() == 16 && start.find_first_not_of("0123456789abcdef") == std::string::npos;
    return isActivity || parseNumber(written) ? written : std::string(kByName) + written;
}

void projectUnlessGiven(JobDraft& draft, const std::string& name) {
    draft.obeyLast([&draft, name] {
        const std::string given = draft.text("JobProject");
        if (given.empty()) return draft.set("JobProject", name);
        if (given != name) draft.note("is passed over, since the job is charged to " + excerpt(given));
    });
}

void addVariables(JobDraft& draft, const std::string& list) {
    for (const std::string& item : itemsOf(list)) {
        const auto [name, value] = nameAndValue(item);
        draft.addVariable(contains(item, "=") ? join({name, value}, "=") : name);
    }
}

void setMailLetters(JobDraft& draft, const std::string& letters) {
    constexpr std::pair<std::string_view, Occasion> kLetters[] = {
        {"b", Occasion::Start}, {"e", Occasion::End}, {"a", Occasion::Failure}, {"f", Occasion::Failure}};
    std::set<Occasion> occasions = draft.mailOn.value_or(std::set<Occasion>());
    for (const char letter : letters) {
        const std::optional<Occasion> occasion = lookUp(kLetters, {&letter, 1});
        if (occasion) occasions.insert(*occasion);
        if (letter == 's') draft.note("has s, but no mail is sent for a suspension");
        if (!occasion && !contains("ns,", {&letter, 1})) failOnValue(letters, "n, or some of a, b and e");
    }
    draft.mailOn = occasions;
}

void setMailTo(JobDraft& draft, const std::string& addresses) {
    draft.mailTo = itemsOf(addresses);
}

void addSitesResource(JobDraft& draft, const std::string& name, const std::string& value, int64_t times) {
    if (value.empty() || equalIgnoringCase(value, "true")) return draft.add("NodeProperty", name);
    if (!parseNumber(value)) failAsUnknown();
    draft.setNamed("Resource", name, std::to_string(countIn(value, 0) * times));
}

}  // namespace gridgate::forms
