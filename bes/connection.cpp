#include "gridgate/bes/connection.h"

#include <algorithm>
#include <array>
#include <optional>
#include <thread>

#include "gridgate/bes/transport.h"

namespace gridgate::bes {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kPauseWhileBusy(1);
constexpr std::chrono::milliseconds kPauseWhileGone(100);
constexpr std::chrono::seconds kLateness(10);  // allowed to a reply that the service was asked to hold back

// A line break would end the header that the text is in, and start another.
void checkFitsInHeader(std::string_view text, const std::string& what) {
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
        throw ArgumentError(what + " has a line break or another control character");
}

std::unique_ptr<Transport> transportTo(const Endpoint& endpoint, const TimeLimits& limits) {
    const std::string& url = endpoint.url;
    checkFitsInHeader(url, "the service's URL");
    checkFitsInHeader(endpoint.credentials.token, "the token");
    if (!url.starts_with("http://") && !url.starts_with("https://"))
        throw ArgumentError("the service's URL is \"" + url + "\"; it must start with http:// or https://");
    if (!endpoint.credentials.user.empty() && !isSafeForPassword(url))
        throw ArgumentError("will not send a password to " + url + " without TLS; use https://");
    return std::make_unique<Transport>(endpoint, limits);
}

}  // namespace

bool isSafeForPassword(std::string_view url) {
    constexpr std::array kLoopback{"http://127.0.0.1:", "http://localhost:", "http://[::1]:"};
    if (url.starts_with("https://")) return true;
    // In http://localhost:x@elsewhere/, "localhost" is a user's name.
    return std::ranges::any_of(kLoopback, [&](const char* start) { return url.starts_with(start); }) &&
           url.find('@') >= url.find('/', std::string_view("http://").size());
}

Connection::Connection(const Endpoint& endpoint, const TimeLimits& limits)
    : Connection([endpoint] { return endpoint; }, limits) {}

Connection::Connection(Locator locate, const TimeLimits& limits)
    : locate_(std::move(locate)), limits_(limits), transport_(transportTo(locate_(), limits)) {}

Connection::Connection(Connection&&) noexcept = default;
Connection& Connection::operator=(Connection&&) noexcept = default;
Connection::~Connection() = default;

const std::string& Connection::url() const {
    return transport_->url();
}

HttpReply Connection::post(std::string_view envelope, const SoapOptions& options) {
    const bool waits = options.wait.count() > 0;
    const std::chrono::seconds patience =
        waits && limits_.reply.count() > 0 ? std::max(limits_.reply, options.wait + kLateness) : limits_.reply;
    return untilAnswered([&](const Sink& sink) { return transport_->post(options.action, envelope, patience, sink); },
                         !waits);
}

HttpReply Connection::put(const std::string& route, const std::string& header, std::string_view body) {
    checkFitsInHeader(route + header, "the route or header");
    return untilAnswered([&](const Sink& sink) { return transport_->put(route, header, body, limits_.reply, sink); },
                         true);
}

int Connection::get(const std::string& route, const std::string& header, const Sink& sink) {
    checkFitsInHeader(route + header, "the route or header");
    return transport_->get(route, header, limits_.download, sink);
}

HttpReply Connection::sendJson(JsonMethod method, const std::string& route, std::string_view body) {
    checkFitsInHeader(route, "the route");
    HttpReply reply;
    reply.status = transport_->sendJson(method, route, body, limits_.reply,
                                        [&](int, std::string_view bytes) { reply.body += bytes; });
    return reply;
}

HttpReply Connection::untilAnswered(const std::function<int(const Sink&)>& request, bool repeatIfBusy) {
    const Clock::time_point busyUntil = Clock::now() + limits_.retry;
    std::optional<Clock::time_point> goneUntil;
    while (true) {
        try {
            if (goneUntil) transport_ = transportTo(locate_(), limits_);
            HttpReply reply;
            reply.status = request([&](int, std::string_view bytes) { reply.body += bytes; });
            reply.isBusy = reply.status == 503 && transport_->wasToldToRetry() &&
                           reply.body.find("ServiceUnavailableFault") != std::string::npos;
            if (!reply.isBusy || !repeatIfBusy || Clock::now() >= busyUntil) return reply;
            std::this_thread::sleep_for(kPauseWhileBusy);
        } catch (const std::runtime_error&) {  // the locator's too: a restarting service may have no address yet
            if (!goneUntil && !transport_->hasConnected()) throw;
            if (!goneUntil) goneUntil = Clock::now() + limits_.retry;
            if (Clock::now() >= *goneUntil) throw;
            std::this_thread::sleep_for(kPauseWhileGone);
        }
    }
}

}  // namespace gridgate::bes
