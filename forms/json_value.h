// The JSON of a request, which is read strictly: a value of the wrong type, a member that is not known and a member
// that appears twice are all refused. Each failure is an Error whose problems point at the member. Any thread may call
// it.
#pragma once

#include <nlohmann/json.hpp>

#include "model/problem_list.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate::forms {

// Its objects are sorted, since an object that keeps its order takes quadratic time to fill.
using JsonTree = nlohmann::json;

// Throws a Malformed Error, or a TooLarge one past `nesting` or a million values.
JsonTree parseJson(std::string_view text, int64_t nesting);

// A value in a tree, which must outlive it.
class JsonValue {
public:
    // The whole request. `name` is what messages call it.
    JsonValue(const JsonTree& tree, std::string name) : tree_(&tree), name_(std::move(name)) {}

    const std::string& pointer() const { return pointer_; }
    const std::string& name() const { return name_; }

    // Throws unless this is an object whose members are all among `known`.
    void checkMembers(const Strings& known) const;

    // Nothing if the member is absent or null, or this is no object.
    std::optional<JsonValue> member(std::string_view name) const;

    // Each throws unless the value has that type. An entry is a member of an object whose names are the caller's own.
    std::vector<JsonValue> items() const;
    std::vector<std::pair<std::string, JsonValue>> entries() const;
    const std::string& text() const;
    bool flag() const;
    int64_t wholeNumber() const;  // 0 or more
    Time time() const;

    // A number of bytes or seconds, or text with a unit. Zero is taken too.
    Bytes size() const;
    Seconds duration() const;

    // Throws an Invalid Error whose message opens with the value's name.
    [[noreturn]] void reject(std::string_view how) const;

    // The same for a member that is absent.
    [[noreturn]] void rejectLackOf(std::string_view member, std::string_view advice) const;

private:
    JsonValue child(const JsonTree& tree, std::string_view step, std::string name) const;
    [[noreturn]] void rejectType(std::string_view wanted) const;

    const JsonTree* tree_;
    std::string name_;
    std::string pointer_;
};

// An object whose members are among the record's. Those that it lacks keep their defaults.
template <class T>
T readRecord(const JsonValue& object) {
    T record;
    Strings known;
    T::members(record, [&](const char* name, auto& /*member*/) { known.emplace_back(name); });
    object.checkMembers(known);
    T::members(record, [&]<class Member>(const char* name, Member& member) {
        const std::optional<JsonValue> value = object.member(name);
        if (!value) return;
        if constexpr (std::is_same_v<Member, std::string>) {
            member = value->text();
        } else if constexpr (std::is_same_v<Member, std::optional<Time>>) {
            member = value->time();
        } else if constexpr (std::is_same_v<Member, std::optional<Seconds>>) {
            member = value->duration();
        } else if constexpr (std::is_same_v<Member, std::optional<int64_t>>) {
            member = value->wholeNumber();
        } else if constexpr (std::is_same_v<Member, std::optional<bool>>) {
            member = value->flag();
        } else {
            Strings texts;
            for (const JsonValue& item : value->items()) texts.push_back(item.text());
            member = std::move(texts);
        }
    });
    return record;
}

// "90", "90s" or "1h30m". A fraction of a second is rounded up.
std::optional<Seconds> parseSeconds(std::string_view text);

}  // namespace gridgate::forms
