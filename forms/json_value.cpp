#include "forms/json_value.h"

#include <cmath>
#include <deque>
#include <set>

namespace gridgate::forms {
namespace {

constexpr int64_t kMostValues = 1'000'000;
constexpr double kLargestNumber = 0x1p53;  // past this, a client's own numbers are not exact

// A name of absurd length is cut, so that a reply is never much longer than its request.
std::string stepTo(std::string_view name) {
    return (JsonTree::json_pointer() / wellFormed(name.substr(0, 200))).to_string();
}

// Goes through the text before a tree is made of it. The library would keep the last of two members without a word.
class Inspection : public JsonTree::json_sax_t {
public:
    explicit Inspection(int64_t nesting) : nesting_(nesting) {}

    bool null() override { return count(); }
    bool boolean(bool /*value*/) override { return count(); }
    bool number_integer(number_integer_t /*value*/) override { return count(); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
    bool string(string_t& /*value*/) override { return count(); }
    bool binary(binary_t& /*value*/) override { return count(); }
    bool start_object(size_t /*size*/) override { return open(); }
    bool start_array(size_t /*size*/) override { return open(); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        Level& level = levels_.back();
        const auto [known, isNew] = level.names.insert(name);
        level.name = &*known;
        if (isNew) return true;
        throw Error(ErrorKind::Invalid,
                    Problem{.message = excerpt(name) + " appears twice; keep one", .pointer = pointer()});
    }

    // The library's message ends with what it last read, which may be a password.
    bool parse_error(size_t position, const std::string& /*token*/, const JsonTree::exception& error) override {
        const std::string_view text = split(error.what(), "; last read:").front();
        const bool namesLine = contains(text, "at line");
        fail(ErrorKind::Malformed, "malformed JSON{}: {}", namesLine ? "" : fmt::format(" at byte {}", position),
             excerpt(text.substr(text.find("] ") + 2), 300));
    }

private:
    struct Level {
        std::set<std::string> names{};
        const std::string* name = nullptr;  // the latest, in an object
        int64_t values = 0;
    };

    bool count() {
        if (++values_ > kMostValues) fail(ErrorKind::TooLarge, "the request has more than {} values", kMostValues);
        if (!levels_.empty()) ++levels_.back().values;
        return true;
    }

    bool open() {
        count();
        if (std::ssize(levels_) == nesting_)
            fail(ErrorKind::TooLarge, "the request is nested more than {} deep (limits.nesting)", nesting_);
        levels_.emplace_back();
        return true;
    }

    bool close() {
        levels_.pop_back();
        return true;
    }

    std::string pointer() const {
        std::string steps;
        for (const Level& level : levels_)
            steps += stepTo(level.name != nullptr ? *level.name : std::to_string(level.values - 1));
        return steps;
    }

    const int64_t nesting_;
    int64_t values_ = 0;
    std::deque<Level> levels_;
};

std::string_view typeOf(const JsonTree& tree) {
    return tree.is_string()   ? "text"
           : tree.is_array()  ? "a list"
           : tree.is_object() ? "an object"
           : tree.is_number() ? "a number"
           : tree.is_null()   ? "null"
           : tree == true     ? "true"
                              : "false";
}

// XML cannot carry every character, and replacing one would run a different command.
bool canBeCarried(const std::string& text) {
    return text == wellFormed(text);
}

}  // namespace

JsonTree parseJson(std::string_view text, int64_t nesting) {
    // The library takes a zero byte for the end, and would pass over whatever follows.
    if (contains(text, std::string_view("\0", 1)))
        fail(ErrorKind::Malformed, "malformed JSON: it has a zero byte; send it in UTF-8");
    Inspection inspection(nesting);
    JsonTree::sax_parse(text, &inspection);
    return JsonTree::parse(text);
}

std::optional<Seconds> parseSeconds(std::string_view text) {
    const std::optional<Milliseconds> duration = parseDuration(parseNumber(text) ? std::string(text) + "s" : text);
    return duration ? std::optional(std::chrono::ceil<Seconds>(*duration)) : std::nullopt;
}

JsonValue JsonValue::child(const JsonTree& tree, std::string_view step, std::string name) const {
    JsonValue inner(tree, std::move(name));
    inner.pointer_ = pointer_ + stepTo(step);
    return inner;
}

void JsonValue::reject(std::string_view how) const {
    throw Error(ErrorKind::Invalid, Problem{.message = fmt::format("{} {}", name_, how), .pointer = pointer_});
}

void JsonValue::rejectLackOf(std::string_view member, std::string_view advice) const {
    child(*tree_, member, std::string(member)).reject(fmt::format("is missing; {}", advice));
}

void JsonValue::rejectType(std::string_view wanted) const {
    reject(fmt::format("is {}; it must be {}", typeOf(*tree_), wanted));
}

void JsonValue::checkMembers(const Strings& known) const {
    if (!tree_->is_object()) rejectType("an object");
    ProblemList problems;
    for (const auto& [name, value] : tree_->get_ref<const JsonTree::object_t&>()) {
        if (isAmong(name, known)) continue;
        problems.attempt([&, key = name, shown = excerpt(name)] {
            std::string advice = suggestion(shown, known);
            if (advice.empty()) advice = known.empty() ? "; remove it" : "; it may have " + join(known, ", ");
            throw Error(ErrorKind::UnknownMember,
                        Problem{.message = fmt::format("{} is not a member of {}{}", shown, name_, advice),
                                .pointer = pointer_ + stepTo(key)});
        });
    }
    problems.finish();
}

std::optional<JsonValue> JsonValue::member(std::string_view name) const {
    const auto found = tree_->find(name);
    if (found == tree_->end() || found->is_null()) return std::nullopt;
    return child(*found, name, std::string(name));
}

std::vector<JsonValue> JsonValue::items() const {
    if (!tree_->is_array()) rejectType("a list");
    std::vector<JsonValue> items;
    items.reserve(tree_->size());
    for (const JsonTree& item : *tree_)
        items.push_back(child(item, std::to_string(items.size()), "an item of " + name_));
    return items;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::entries() const {
    if (!tree_->is_object()) rejectType("an object");
    std::vector<std::pair<std::string, JsonValue>> entries;
    for (const auto& [name, value] : tree_->get_ref<const JsonTree::object_t&>()) {
        const JsonValue entry = child(value, name, fmt::format("\"{}\" in {}", excerpt(name), name_));
        if (name.empty() || name != trim(name) || !canBeCarried(name))
            entry.reject("is no usable name: it is empty, begins or ends with a space, or has a control character");
        entries.emplace_back(name, entry);
    }
    return entries;
}

const std::string& JsonValue::text() const {
    if (!tree_->is_string()) rejectType("text, in quotation marks");
    const auto& text = tree_->get_ref<const std::string&>();
    if (!canBeCarried(text))
        reject("has a control character other than a tab or a line break, which JSDL cannot carry");
    return text;
}

bool JsonValue::flag() const {
    if (!tree_->is_boolean()) rejectType("true or false");
    return tree_->get<bool>();
}

int64_t JsonValue::wholeNumber() const {
    if (!tree_->is_number()) rejectType("a whole number");
    const auto number = tree_->get<double>();
    if (number > kLargestNumber) reject(fmt::format("is {}, which is too large", tree_->dump()));
    if (number < 0 || number != std::floor(number))
        reject(fmt::format("is {}; it must be a whole number, and not negative", tree_->dump()));
    return static_cast<int64_t>(number);
}

Time JsonValue::time() const {
    if (const std::optional<Time> time = parseTime(text())) return *time;
    if (parseTime(text() + "Z")) reject("has no time zone; add Z for UTC, or an offset such as +01:00");
    reject(fmt::format("is \"{}\"; it must be a time such as 2031-03-04T10:00:00Z", excerpt(text())));
}

Bytes JsonValue::size() const {
    if (tree_->is_number()) return {wholeNumber()};
    if (!tree_->is_string()) rejectType("a number of bytes, or text such as \"2GiB\"");
    if (const std::optional<Bytes> size = parseSize(text())) return *size;
    reject(fmt::format("is \"{}\"; it must be a size such as 512M or 2GiB", excerpt(text())));
}

Seconds JsonValue::duration() const {
    if (!tree_->is_number() && !tree_->is_string()) rejectType("a number of seconds, or text such as \"10m\"");
    const std::optional<Seconds> duration = tree_->is_number() ? Seconds(wholeNumber()) : parseSeconds(text());
    if (!duration) reject(fmt::format("is \"{}\"; it must be a duration such as 90s or 1h30m", excerpt(text())));
    if (duration > kLongestDuration) reject("is over 100 years");
    return *duration;
}

}  // namespace gridgate::forms
