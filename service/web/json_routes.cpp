#include "service/web/json_routes.h"

namespace gridgate {
namespace {

void readParameter(const std::string& name, const std::string& value, InfoRequest& request) {
    Strings* filter = nullptr;
    InfoFilter::members(request.filter, [&](std::string_view member, Strings& values) {
        if (equalIgnoringCase(member, name)) filter = &values;
    });
    const bool pages = request.kind == InfoKind::jobs;
    if (filter != nullptr) {
        filter->push_back(value);
    } else if (pages && equalIgnoringCase(name, "Limit")) {
        request.paging.limit = parseNumber(value);
        if (!request.paging.limit)
            fail(ErrorKind::Invalid, "Limit is \"{}\"; it must be a whole number", excerpt(value));
    } else if (pages && equalIgnoringCase(name, "ChangedSince")) {
        request.paging.changedSince = value;
    } else {
        fail(ErrorKind::Invalid, "\"{}\" is not a filter; use name, owner, state or queue{}", excerpt(name),
             pages ? ", or sweep, or page with limit and changedsince" : "");
    }
}

}  // namespace

http::Response getList(InfoRenderer& info, InfoKind kind, const Caller& caller, const http::Request& request) {
    InfoRequest wanted{caller, kind, InfoFormat::Json};
    for (const auto& [name, value] : request.query) readParameter(name, value, wanted);
    const http::SharedPiece text = info.render(wanted);
    return {.contentType = http::kJsonType, .body = text, .version = fmt::format("{:x}", text->hash())};
}

http::Response getUsage(const Context& context, const Caller& caller, const http::Request& request) {
    UsageQuery query;
    for (const auto& [name, value] : request.query) {
        if (equalIgnoringCase(name, "Cursor")) {
            query.cursor = value;
        } else if (equalIgnoringCase(name, "Since") || equalIgnoringCase(name, "Until")) {
            std::optional<Time>& time = equalIgnoringCase(name, "Since") ? query.since : query.until;
            time = parseTime(value);
            if (!time)
                fail(ErrorKind::Invalid, "{} is \"{}\"; it must be a time such as 2031-03-01T00:00:00Z", name,
                     excerpt(value));
        } else {
            fail(ErrorKind::Invalid, "\"{}\" is not a parameter; use since, until or cursor", excerpt(name));
        }
    }
    return jsonResponse(context.store.usage(query, caller));
}

}  // namespace gridgate
