// The only file that includes Boost.Beast, which is slow to compile.
#include "service/http/request_parser.h"

#include <boost/beast/http/parser.hpp>

#include "system/base64.h"

namespace gridgate::http {
namespace {

namespace beast = boost::beast;

constexpr size_t kLongestTarget = 8 * kKiB;
constexpr size_t kLongestRequestLine = kLongestTarget + 64;
constexpr size_t kLongestHead = kLongestRequestLine + 64 * kKiB;

// Boost's own view is a different type in each release.
std::string_view viewOf(beast::string_view text) {
    return {text.data(), text.size()};
}

[[noreturn]] void failOnTarget() {
    throw ProtocolError(414, "the request line is over 8 KiB");
}

[[noreturn]] void failOnHead(std::string_view how) {
    throw ProtocolError(400, fmt::format("this is not a well-formed HTTP request: {}", how));
}

[[noreturn]] void failOnBody() {
    fail(ErrorKind::Malformed, "the request's body is cut short or wrongly encoded");
}

std::string queryDecoded(std::string_view encoded) {
    std::string text(encoded);
    std::ranges::replace(text, '+', ' ');
    return percentDecoded(text);
}

// The host in an absolute target takes the place of the Host header, as RFC 9112 asks.
void readTarget(std::string_view target, Request& request) {
    if (const size_t scheme = target.find("://"); !target.starts_with('/') && scheme != std::string_view::npos) {
        target.remove_prefix(scheme + 3);
        const std::string_view host = target.substr(0, target.find_first_of("/?"));
        request.headers["host"] = host;
        target.remove_prefix(host.size());
    }
    const size_t mark = std::min(target.find('?'), target.size());
    request.path = mark == 0 ? "/" : percentDecoded(target.substr(0, mark));
    if (contains(target.substr(0, mark), "%00")) fail(ErrorKind::Malformed, "a path cannot have %00");
    for (const std::string_view pair : split(target.substr(std::min(mark + 1, target.size())), "&")) {
        if (pair.empty()) continue;
        const size_t equals = std::min(pair.find('='), pair.size());
        request.query.emplace_back(queryDecoded(pair.substr(0, equals)),
                                   queryDecoded(pair.substr(std::min(equals + 1, pair.size()))));
    }
}

// Gives nothing for a header of any other form, and the caller is then told that they have sent no credentials.
std::optional<Secret> secretIn(std::string_view value) {
    const std::string_view scheme = value.substr(0, value.find(' '));
    const std::string_view rest = trim(value.substr(scheme.size()));
    if (equalIgnoringCase(scheme, "Bearer") && !rest.empty()) return Secret{std::nullopt, std::string(rest)};
    const std::string pair = equalIgnoringCase(scheme, "Basic") ? fromBase64(rest).value_or("") : "";
    const size_t colon = pair.find(':');
    if (colon == std::string::npos) return std::nullopt;
    return Secret{pair.substr(0, colon), pair.substr(colon + 1)};
}

// Of several headers with one scheme, the last counts.
void readAuthorization(std::string_view value, Secrets& secrets) {
    const std::optional<Secret> secret = secretIn(value);
    if (!secret) return;
    std::erase_if(secrets, [&](const Secret& earlier) { return earlier.user.has_value() == secret->user.has_value(); });
    secrets.push_back(*secret);
}

}  // namespace

// A body, as Beast defines one, that keeps nothing and hands its bytes on.
// NOLINTBEGIN(readability-identifier-naming): Beast chooses these names
struct SinkBody {
    using value_type = const RequestParser::Sink*;

    struct reader {
        reader(auto& /*header*/, value_type& sink) : sink(sink) {}
        static void init(const auto& /*length*/, beast::error_code& error) { error = {}; }
        static void finish(beast::error_code& error) { error = {}; }

        size_t put(boost::asio::const_buffer bytes, beast::error_code& error) const {
            error = {};
            (*sink)({static_cast<const char*>(bytes.data()), bytes.size()});
            return bytes.size();
        }

        value_type& sink;
    };
};
// NOLINTEND(readability-identifier-naming)

struct RequestParser::Beast : beast::http::request_parser<SinkBody> {};

RequestParser::RequestParser() = default;
RequestParser::~RequestParser() = default;

bool RequestParser::readHead(Request& request) {
    if (!gatherHead(request)) return false;
    parseHead(std::exchange(head_, {}), request);
    return true;
}

// Beast wants a whole head with CRLF after each line. RFC 9112 also lets a line end in LF alone, as hand-written
// requests do, and lets empty lines come before a request.
bool RequestParser::gatherHead(Request& request) {
    size_t used = 0;
    bool isWhole = false;
    for (size_t end = 0; !isWhole && (end = input_.find('\n', used)) != std::string::npos; used = end + 1) {
        std::string_view line = std::string_view(input_).substr(used, end - used);
        if (line.ends_with('\r')) line.remove_suffix(1);
        isWhole = line.empty() && !head_.empty();
        if (equalIgnoringCase(line, "Transfer-Encoding: identity")) continue;  // HTTP/1.1 once had this, for "none"
        if (!line.empty() || isWhole) head_.append(line).append("\r\n");
    }
    input_.erase(0, used);

    // A TLS handshake has no empty line, so it would otherwise be refused only when its time is up.
    constexpr char kTlsHandshake = 0x16;
    if ((head_.empty() ? input_ : head_).starts_with(kTlsHandshake)) failOnHead("this port does not speak TLS");
    if ((head_.empty() ? input_.size() : head_.find('\n')) > kLongestRequestLine) failOnTarget();
    if (head_.size() + (isWhole ? 0 : input_.size()) <= kLongestHead) return isWhole;
    parseHead(head_.substr(0, head_.find('\n') + 1) + "\r\n", request);
    throw ProtocolError(413, "the headers are larger than 64 KiB");
}

void RequestParser::parseHead(std::string_view head, Request& request) {
    beast_ = std::make_unique<Beast>();
    beast_->header_limit(kLongestHead);
    beast_->body_limit(std::numeric_limits<uint64_t>::max());  // the connection knows which limit applies
    beast::error_code error;
    try {
        beast_->put(boost::asio::const_buffer(head.data(), head.size()), error);
    } catch (const std::length_error&) {
        error = beast::http::error::header_limit;
    }

    const auto& message = beast_->get();
    if (message.target().size() > kLongestTarget) failOnTarget();
    for (const auto& field : message) {
        const std::string name = lowerCase(viewOf(field.name_string()));
        request.headers[name] = viewOf(field.value());
        if (name == "authorization") readAuthorization(viewOf(field.value()), request.secrets);
    }
    if (!message.target().empty()) {
        request.method = viewOf(message.method_string());
        request.isHttp11 = message.version() >= 11;
        readTarget(viewOf(message.target()), request);
    }
    if (error == beast::http::error::header_limit) throw ProtocolError(413, "the headers are larger than 64 KiB");
    if (error == beast::http::error::bad_version)
        failOnHead("its first line must be METHOD TARGET HTTP/1.1, with no space in the target");
    if (error || !beast_->is_header_done()) failOnHead(error.message());
    if (request.headers.contains("transfer-encoding") &&
        !equalIgnoringCase(request.header("transfer-encoding"), "chunked"))
        failOnHead("the only Transfer-Encoding is chunked");

    // Old SOAP toolkits may send no length, and end the body by closing their side.
    endsWithConnection_ = request.method == "POST" && !keepsAlive() && !beast_->chunked() && !beast_->content_length();
    beast_->eager(true);
}

bool RequestParser::keepsAlive() const {
    return beast_->keep_alive();
}

std::optional<uint64_t> RequestParser::bodySize() const {
    if (beast_->chunked() || endsWithConnection_) return std::nullopt;
    return beast_->content_length().value_or(0);
}

bool RequestParser::isBodyComplete() const {
    return beast_->is_done() && !endsWithConnection_;
}

bool RequestParser::readBody(const Sink& sink, bool hasInputEnded) {
    if (endsWithConnection_) {
        sink(std::exchange(input_, {}));
        endsWithConnection_ = !hasInputEnded;
        return hasInputEnded;
    }
    beast_->get().body() = &sink;
    size_t used = 0;
    beast::error_code error;
    while (!error && used < input_.size() && !beast_->is_done())
        used += beast_->put(boost::asio::const_buffer(input_.data() + used, input_.size() - used), error);
    input_.erase(0, used);

    if (beast_->is_done()) {
        input_.shrink_to_fit();  // an idle connection should keep no buffer
        return true;
    }
    // What is left is the start of a chunk's header, or of the trailers.
    if ((error && error != beast::http::error::need_more) || hasInputEnded || input_.size() > kLongestHead)
        failOnBody();
    return false;
}

std::string_view reasonPhraseOf(int status) {
    return viewOf(beast::http::obsolete_reason(beast::http::int_to_status(status)));
}

}  // namespace gridgate::http
