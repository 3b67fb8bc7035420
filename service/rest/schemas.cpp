#include "service/rest/schemas.h"

namespace gridgate::rest {

Json Schemas::named(std::string_view name, Json schema) {
    named_[name] = std::move(schema);
    return {{"$ref", fmt::format("#/components/schemas/{}", name)}};
}

Json Schemas::of(const forms::Member& member) {
    using enum forms::Type;
    const auto numberOrText = [&](const char* example) {
        return Json{{"oneOf", Json::array({of<int64_t>(), of<std::string>()})}, {"example", example}};
    };
    switch (member.type) {
    case Text:
    case Name: return of<std::string>();
    case Flag: return of<bool>();
    case Count: return of<int64_t>();
    case Size: return numberOrText("2GiB");
    case Seconds:
    case Duration: return numberOrText("10m");
    case Time: return of<gridgate::Time>();
    case Texts:
    case Names: return of<Strings>();
    case TextsByName: return of<Labels>();
    case CountsByName: return {{"type", "object"}, {"additionalProperties", of<int64_t>()}};
    case Objects: break;
    }
    return {{"type", "array"}, {"items", of(*member.items)}};
}

Json Schemas::of(const forms::Form& form) {
    Json schema = {{"type", "object"}, {"additionalProperties", false}};
    for (const forms::Member& member : form.members) {
        Json own = of(member);
        own["description"] = member.description;
        schema["properties"][member.name] = std::move(own);
    }
    if (!form.required.empty()) schema["required"].push_back(form.required);
    return named(form.name, std::move(schema));
}

}  // namespace gridgate::rest
