// The routes that tell how the site and its jobs are doing, and what it offers.
#include "service/rest/message.h"

namespace gridgate::rest {

http::Step getUsage(const Message& message, const UsageQuery& query) {
    return jsonResponse(message.api.monitoring.usage(message.call, query));
}

http::Step getOffer(const Message& message, const NoQuery& /*query*/) {
    return jsonResponse(message.api.offers.describe(message.call));
}

http::Step getHealth(const Message& message) {
    return jsonResponse(message.api.monitoring.health(message.call));
}

http::Step getWhy(const Message& message) {
    return jsonResponse(message.api.monitoring.explain(message.call, message.parts.at(0)));
}

http::Step getEvents(const Message& message) {
    return jsonResponse(message.api.monitoring.events(message.call, message.parts.at(0)));
}

http::Step getMetrics(const Message& message) {
    return http::Response{200, "text/plain; version=0.0.4; charset=utf-8",
                          message.api.administration.metrics(message.call)};
}

http::Step getGlue2(const Message& message) {
    return http::Response{200, http::kXmlType, message.api.administration.glue2(message.call, message.site.url)};
}

http::Step getPass(const Message& message) {
    const std::optional<api::Pass> pass = message.api.administration.issuePass(message.call);
    return recordResponse(pass ? DashboardPass{pass->text, pass->expires} : DashboardPass{});
}

}  // namespace gridgate::rest
