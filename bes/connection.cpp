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
constexpr std::chrono::seconds kLateness(10);       // allowed to a reply that the service was asked to hold back
constexpr std::chrono::seconds kLongestConnect(4);  // where there is another address to try
constexpr std::string_view kLeader = "leader";

// A line break would end the header that the text is in, and start another.
void checkFitsInHeader(std::string_view text, const std::string& what) {
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
        throw ArgumentError(what + " has a line break or another control character");
}

bool isBystander(const Transport& transport) {
    return !transport.role().empty() && transport.role() != kLeader;
}

void checkAddress(const std::string& url, const Credentials& credentials) {
    checkFitsInHeader(url, "the service's URL");
    checkFitsInHeader(credentials.token, "the token");
    if (!url.starts_with("http://") && !url.starts_with("https://"))
        throw ArgumentError("the service's URL is \"" + url + "\"; it must start with http:// or https://");
    if (!credentials.user.empty() && !isSafeForPassword(url))
        throw ArgumentError("will not send a password to " + url + " without TLS; use https://");
}

// Asks the gateways other than that one.
bool doesAnotherLead(const Endpoint& whole, const std::string& except) {
    constexpr std::chrono::seconds kPatience(2);
    for (const std::string& address : addressesIn(whole.url)) {
        if (address == except) continue;
        try {
            Transport other({.url = address, .caFolder = whole.caFolder}, {kPatience, kPatience});
            other.get("/healthz", "", kPatience, [](int, std::string_view) {});
            if (other.role() == kLeader) return true;
        } catch (const Error&) {  // so it does not lead
        }
    }
    return false;
}

bool isLoopback(std::string_view url) {
    constexpr std::array kLoopback{"http://127.0.0.1:", "http://localhost:", "http://[::1]:"};
    // In http://localhost:x@elsewhere/, "localhost" is a user's name.
    return std::ranges::any_of(kLoopback, [&](const char* start) { return url.starts_with(start); }) &&
           url.find('@') >= url.find('/', std::string_view("http://").size());
}

}  // namespace

// A comma that no scheme follows belongs to a path.
std::vector<std::string> addressesIn(std::string_view url) {
    std::vector<std::string> addresses;
    for (size_t comma = 0; (comma = url.find(',', comma)) != std::string_view::npos;) {
        const std::string_view rest = url.substr(std::min(url.find_first_not_of(' ', comma + 1), url.size()));
        if (rest.empty() || rest.starts_with("http://") || rest.starts_with("https://")) {
            addresses.emplace_back(url.substr(0, url.substr(0, comma).find_last_not_of(' ') + 1));
            url = rest;
            comma = 0;
        } else {
            ++comma;
        }
    }
    if (!url.empty() || addresses.empty()) addresses.emplace_back(url);
    return addresses;
}

bool isSafeForPassword(std::string_view url) {
    return std::ranges::all_of(
        addressesIn(url), [](const std::string& each) { return each.starts_with("https://") || isLoopback(each); });
}

struct Connection::Request {
    enum class Repeats { Always, ForFailover, IfUnsent };

    std::function<int(const Sink&)> send;
    Repeats repeats = Repeats::Always;  // after the connection has failed
    bool mayWrite = false;              // only such a request is repeated while the service is busy
    const Sink* sink = nullptr;         // gets the body, in place of the reply
};

Connection::Connection(const Endpoint& endpoint, const TimeLimits& limits)
    : Connection([endpoint] { return endpoint; }, limits) {}

Connection::Connection(Locator locate, const TimeLimits& limits) : locate_(std::move(locate)), limits_(limits) {
    this->locate();
}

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
    return untilAnswered(
        {.send = [&](const Sink& sink) { return transport_->post(options.action, envelope, patience, sink); },
         .mayWrite = !waits});
}

HttpReply Connection::put(const std::string& route, const std::string& header, std::string_view body) {
    checkFitsInHeader(route + header, "the route or header");
    return untilAnswered(
        {.send = [&](const Sink& sink) { return transport_->put(route, header, body, limits_.reply, sink); },
         .mayWrite = true});
}

int Connection::get(const std::string& route, const std::string& header, const Sink& sink) {
    checkFitsInHeader(route + header, "the route or header");
    const HttpReply reply =
        untilAnswered({.send = [&](const Sink& own) { return transport_->get(route, header, limits_.download, own); },
                       .repeats = Request::Repeats::ForFailover,
                       .sink = &sink});
    if (!reply.body.empty()) sink(reply.status, reply.body);
    return reply.status;
}

// The leader is found first, since a request that a frozen gateway has been sent may not be sent to another.
HttpReply Connection::sendJson(JsonMethod method, const std::string& route, std::string_view body) {
    checkFitsInHeader(route, "the route");
    if (addresses_ > 1) {
        HttpReply health;
        health.status = get("/healthz", "", [&](int, std::string_view bytes) { health.body += bytes; });
        if (transport_->role() != kLeader && hasMetGateway_) return health;
    }
    return untilAnswered(
        {.send = [&](const Sink& sink) { return transport_->sendJson(method, route, body, limits_.reply, sink); },
         .repeats = Request::Repeats::IfUnsent});
}

void Connection::locate() {
    const Endpoint whole = locate_();
    const std::vector<std::string> addresses = addressesIn(whole.url);
    for (const std::string& each : addresses) checkAddress(each, whole.credentials);
    Endpoint one = whole;
    one.url = addresses[turn_ % addresses.size()];
    addresses_ = addresses.size();
    TimeLimits limits = limits_;
    if (addresses_ > 1 && (limits.connect > kLongestConnect || limits.connect.count() == 0))
        limits.connect = kLongestConnect;
    transport_ = std::make_unique<Transport>(one, limits);
    if (addresses_ == 1) return;
    transport_->giveUpWhen([whole, silent = one.url] { return doesAnotherLead(whole, silent); });
}

// What a gateway says that does not lead is kept from the sink, since the next one may have a better answer.
HttpReply Connection::attempt(const Request& request, bool& hasDelivered) {
    HttpReply reply;
    reply.status = request.send([&](int status, std::string_view bytes) {
        if (request.sink == nullptr || isBystander(*transport_)) {
            reply.body += bytes;
        } else {
            hasDelivered = true;
            (*request.sink)(status, bytes);
        }
    });
    reply.isBusy = reply.status == 503 && transport_->wasToldToRetry() &&
                   reply.body.find("ServiceUnavailableFault") != std::string::npos;
    hasMetGateway_ = hasMetGateway_ || !transport_->role().empty();
    return reply;
}

HttpReply Connection::untilAnswered(const Request& request) {
    using Repeats = Request::Repeats;
    const Clock::time_point busyUntil = Clock::now() + limits_.retry;
    std::optional<Clock::time_point> goneUntil;
    std::optional<HttpReply> fallback;  // from a gateway that does not lead
    bool mayHaveActed = false;          // a refusal must not hide that an earlier attempt may have been carried out
    bool wasReached = false;
    bool hasDelivered = false;
    bool mustMove = false;
    for (size_t misses = 0;;) {
        std::exception_ptr failure;
        try {
            if (std::exchange(mustMove, false)) {
                ++turn_;
                locate();
            }
            HttpReply reply = attempt(request, hasDelivered);
            if (!isBystander(*transport_)) {
                if (!reply.isBusy || !request.mayWrite || Clock::now() >= busyUntil) return reply;
                std::this_thread::sleep_for(kPauseWhileBusy);
                continue;
            }
            if (!fallback || fallback->status == 503) fallback = std::move(reply);
        } catch (const std::runtime_error&) {  // the locator's too: a restarting service may have no address yet
            const bool mayRepeat = request.repeats == Repeats::Always ||
                                   (mayHaveStandbys() && !hasDelivered &&
                                    (request.repeats == Repeats::ForFailover || !transport_->hasSent()));
            if (!mayRepeat) throw;
            failure = std::current_exception();
            mayHaveActed = mayHaveActed || (request.mayWrite && transport_->hasSent());
        }
        mustMove = true;
        wasReached = wasReached || hasMetGateway_ || transport_->hasConnected();
        if (!goneUntil) goneUntil = Clock::now() + limits_.retry;
        if (++misses % addresses_ != 0) continue;

        if (fallback && fallback->status != 503) {
            hasGivenStaleReply_ = true;
            return *fallback;
        }
        if (!wasReached || Clock::now() >= *goneUntil) {
            if (mayHaveActed && mayHaveStandbys())
                throw ConnectionError("no gateway of the service leads, and an answer was lost, so " +
                                      std::string(kOutcomeIsUnknown));
            if (fallback) return *fallback;
            std::rethrow_exception(failure);
        }
        std::this_thread::sleep_for(kPauseWhileGone);
    }
}

}  // namespace gridgate::bes
