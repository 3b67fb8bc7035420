// JSON Schemas in OpenAPI 3.0's dialect, derived from the records' members() and from the forms' tables. They say what
// model/json.h writes, and what forms/ reads. Private to this folder.
#pragma once

#include "forms/form.h"
#include "model/json.h"

namespace gridgate::rest {

// Gathers the schemas that have names, for the description's components. For one thread.
class Schemas {
public:
    // Gives a reference to the schema, which from now on has that name.
    Json named(std::string_view name, Json schema);
    const Json& all() const { return named_; }

    // For a value as toJson() writes it.
    template <class T>
    Json of() {
        if constexpr (Record<T> && requires { T::kName; }) {
            return named(T::kName, objectFor<T>(false));
        } else if constexpr (Record<T>) {
            return objectFor<T>(false);
        } else if constexpr (Repeated<T>) {
            return {{"type", "array"}, {"items", of<typename T::value_type>()}};
        } else if constexpr (Mapping<T>) {
            return {{"type", "object"}, {"additionalProperties", of<std::string>()}};
        } else if constexpr (Optional<T>) {
            return of<typename T::value_type>();
        } else if constexpr (Named<T>) {
            return {{"type", "string"}, {"enum", namesOf(T{})}};
        } else if constexpr (std::is_same_v<T, std::string>) {
            return {{"type", "string"}};
        } else if constexpr (std::is_same_v<T, Time>) {
            return {{"type", "string"}, {"format", "date-time"}};
        } else if constexpr (std::is_same_v<T, Seconds> || std::is_same_v<T, Bytes>) {
            return {{"type", "integer"},
                    {"format", "int64"},
                    {"description", std::is_same_v<T, Bytes> ? "Bytes" : "Seconds"}};
        } else if constexpr (std::is_same_v<T, bool>) {
            return {{"type", "boolean"}};
        } else if constexpr (std::is_integral_v<T>) {
            return {{"type", "integer"}, {"format", "int64"}};
        } else {
            static_assert(std::is_floating_point_v<T>);
            return {{"type", "number"}};
        }
    }

    // A member is required if it is written even when it is unknown. In a reply from toJsonText(), so are the lists.
    template <Record T>
    Json objectFor(bool hasItsLists) {
        Json schema = {{"type", "object"}, {"properties", Json::object()}};
        const T blank{};
        T::members(blank, [&]<class Member>(const char* name, const Member&) {
            schema["properties"][name] = of<Member>();
            const bool mayBeAbsent = Optional<Member> || Mapping<Member> || std::is_same_v<Member, std::string> ||
                                     (Repeated<Member> && !hasItsLists);
            if (!mayBeAbsent) schema["required"].push_back(name);
        });
        return schema;
    }

    // For what a form takes.
    Json of(const forms::Form& form);

private:
    Json of(const forms::Member& member);

    Json named_ = Json::object();
};

}  // namespace gridgate::rest
