// The routes at /info and /delegations.
#include "service/arc/message.h"
#include "xml/parser.h"

namespace gridgate::arc {
namespace {

constexpr const char* kPemType = "application/x-pem-file";

// Empty if the request names none.
std::string typeIn(const Message& message) {
    std::string type = message.parameter("type").value_or("");
    if (!isAmong(type, Strings{"", "x509", "jwt"}))
        fail(ErrorKind::Invalid, "type is \"{}\"; it must be x509 or jwt", excerpt(type));
    return type;
}

// HTCondor looks for this header in lower case. front_end.cpp explains the "new".
std::string locationOf(const Message& message, const std::string& name) {
    return fmt::format("location: /arex/rest/{}/delegations/new/{}", message.version, name);
}

// Only pyarcrest writes "Bearer" before the token. It wants 200 for a renewal, and ARC's commands want 201.
http::Response delegateToken(const Message& message, const std::optional<std::string>& name) {
    const Strings header = words(message.request.header("x-token-delegation"));
    const bool hasScheme = header.size() == 2 && equalIgnoringCase(header.front(), "Bearer");
    if (header.size() != 1 && !hasScheme) fail(ErrorKind::Invalid, "the header X-Token-Delegation must have the token");
    const std::string made = message.api.people.delegateNamed(message.call, name, {.token = header.back()});
    return {.status = name && hasScheme ? 200 : 201, .headers = {locationOf(message, made)}};
}

}  // namespace

// arcsub submits to the address that this gives, which must therefore be one that the caller can reach.
http::Step getInfo(const Message& message) {
    if (const std::string schema = message.parameter("schema").value_or("glue2"); schema != "glue2")
        fail(ErrorKind::Unsupported, "the schema is \"{}\"; only glue2 is offered", excerpt(schema));
    std::string url = message.settings.publicUrl;
    if (url.empty()) url = "https://" + message.request.header("host");
    std::string text =
        message.api.administration.nestedGlue2(message.call, url + (url.ends_with('/') ? "arex" : "/arex"));
    if (!message.wantsJson()) return http::Response{.contentType = kXmlType, .body = std::move(text)};
    const Strings lists = {"Capability", "ComputingShare", "ExecutionEnvironment", "ApplicationEnvironment"};
    return message.reply("", treeOf(xml::parse(text, xml::kNoLimits), lists));
}

// Version 1.0 knows only proxies.
http::Step listDelegations(const Message& message) {
    const bool hasTypes = message.version != "1.0";
    const std::string wanted = typeIn(message).empty() && !hasTypes ? "x509" : typeIn(message);
    Json entries = Json::array();
    for (const auto& [name, info] : message.api.people.namedDelegations(message.call)) {
        const std::string type = info.tokenExpiry && (!info.proxyExpiry || wanted == "jwt") ? "jwt" : "x509";
        if (!wanted.empty() && type != wanted) continue;
        entries.push_back({{"id", name}});
        if (hasTypes) entries.back()["type"] = type;
    }
    return message.reply("delegations", {{"delegation", std::move(entries)}});
}

// Makes a delegation, or renews the one that the path names.
http::Step beginDelegation(const Message& message) {
    message.call.authorise(api::Operation::RequestProxy);
    const std::optional<std::string> name = message.parts.empty() ? std::nullopt : std::optional(message.parts.front());
    const std::string type = typeIn(message);
    if (type == "jwt" || (type.empty() && message.request.headers.contains("x-token-delegation")))
        return delegateToken(message, name);
    const auto [made, request] = message.api.people.requestNamedProxy(message.call, name);
    return http::Response{
        .status = 201, .contentType = kPemType, .body = request.pem, .headers = {locationOf(message, made)}};
}

http::Step completeDelegation(const Message& message) {
    return message.withBody(api::Operation::Delegate, [&message](const std::string& certificates) {
        if (trim(certificates).empty())
            fail(ErrorKind::Invalid, "the body must have the signed proxy and its chain, in PEM");
        message.api.people.delegateNamed(message.call, message.parts.at(0), {.proxy = certificates});
        return http::Response{};
    });
}

http::Step getDelegation(const Message& message) {
    return http::Response{.contentType = kPemType,
                          .body = message.api.people.certificatesOfNamed(message.call, message.parts.at(0))};
}

http::Step deleteDelegation(const Message& message) {
    message.api.people.removeNamed(message.call, message.parts.at(0));
    return http::Response{.status = 202};
}

}  // namespace gridgate::arc
