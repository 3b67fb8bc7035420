// The routes that sign a browser in, search among the jobs, and give the site's past.
#include "service/rest/browser.h"
#include "service/rest/message.h"

namespace gridgate::rest {

http::Step postTicket(const Message& message, const NoQuery& /*query*/, TicketKind kind) {
    http::Response response = recordResponse(message.api.browsing.signIn(message.call, kind), 201);
    response.headers.emplace_back("Cache-Control: no-store");
    return response;
}

http::Step deleteSession(const Message& message, const NoQuery& /*query*/) {
    message.api.browsing.signOut(message.call, message.request.header(kSessionHeader));
    return http::Response{.status = http::kNoContent, .headers = {headerThatDropsPass(message.site)}};
}

http::Step getSearch(const Message& message, const SearchQuery& query) {
    return jsonResponse(message.api.browsing.search(message.call, query));
}

http::Step getHistory(const Message& message, const SpanQuery& query) {
    return jsonResponse(message.api.browsing.history(message.call, query.span));
}

http::Step getUsageTotals(const Message& message, const SpanQuery& query) {
    return jsonResponse(message.api.browsing.usageTotals(message.call, query.span));
}

}  // namespace gridgate::rest
