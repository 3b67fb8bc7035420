// HTTP to a gridgate service: where it is, who is calling, how long to wait, and when to ask again.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gridgate/bes/error.h"

namespace gridgate::bes {

// Give a token, or a user and password, or a certificate.
struct Credentials {
    std::string token{};  // a personal service's, or a WLCG token
    std::string user{};
    std::string password{};
    std::string certificateFile{};  // in PEM, with its chain: an X.509 or VOMS proxy, or a plain certificate
    std::string keyFile{};          // empty if the key is in certificateFile, as it is in a proxy
};

struct Endpoint {
    std::string url{};  // http:// or https://; for a service with standbys, each gateway's, parted by commas
    Credentials credentials{};

    // The hashed folder of the CAs that may vouch for the server. If it is empty, $X509_CERT_DIR is used, and without
    // that, /etc/grid-security/certificates and the system's CAs.
    std::string caFolder{};
};

// The first four are the longest silence, not the whole time, and 0 means no limit.
struct TimeLimits {
    std::chrono::seconds connect{10};
    std::chrono::seconds send{60};
    std::chrono::seconds reply{300};
    std::chrono::seconds download{60};  // in place of `reply`, for get()
    std::chrono::seconds retry{30};     // for how long a request is repeated; with 0 it never is
};

struct HttpReply {
    int status = 0;
    std::string body{};
    bool isBusy = false;  // a ServiceUnavailableFault, with the status 503 and Retry-After
};

// The addresses in an Endpoint's url.
std::vector<std::string> addressesIn(std::string_view url);

// Whether a password may be sent there: each address has TLS, or is on this machine's loopback.
bool isSafeForPassword(std::string_view url);

class Transport;

enum class JsonMethod { Post, Put, Delete };

// One connection, which is opened when it is first needed and then kept alive. It is for one thread at a time.
//
// post() repeats a request while the service is busy. It and put() repeat one while a service that had been reached is
// gone, since it may be restarting. A service that was never reached is not waited for. When TimeLimits::retry is up
// they give the busy reply, or throw the last error.
//
// Where the service has standbys, every request goes on to the next address when a gateway does not lead or cannot be
// reached, or is silent while another leads. If none leads, it waits as for a restart, unless a gateway that is cut off
// from its database has answered from memory.
//
// Requests throw ConnectionError or TrustError. Whatever status the server sends is a result, not an error.
class Connection {
public:
    // Is called at the start, and before each attempt to reach a service that has gone, which may come back elsewhere.
    using Locator = std::function<Endpoint()>;

    // Gets each piece of a reply's body, with the reply's status. It may throw, which ends the request.
    using Sink = std::function<void(int status, std::string_view bytes)>;

    struct SoapOptions {
        std::string action{};
        std::chrono::seconds wait{};  // how long the service is asked to hold its reply back
    };

    // These throw ArgumentError if the URL, the credentials or their files cannot be used.
    explicit Connection(const Endpoint& endpoint, const TimeLimits& limits = {});
    explicit Connection(Locator locate, const TimeLimits& limits = {});

    Connection(Connection&&) noexcept;
    Connection& operator=(Connection&&) noexcept;
    ~Connection();

    // The one address that is in use.
    const std::string& url() const;

    // Whether any reply has come from a gateway that has lost its database, and so may be out of date.
    bool hasGivenStaleReply() const { return hasGivenStaleReply_; }

    // Sends a SOAP envelope, which must be safe to repeat. One that waits is not repeated when the service is busy.
    HttpReply post(std::string_view envelope, const SoapOptions& options);

    // These two are for a job's files, which do not travel in SOAP. `route` is percent-encoded, such as
    // "/v1/jobs/ID/stdout", and `header` is one line or empty; they throw ArgumentError if either has a control
    // character. get() gives the status, and is repeated only for a failover, and only until the sink has had a piece.
    HttpReply put(const std::string& route, const std::string& header, std::string_view body);
    int get(const std::string& route, const std::string& header, const Sink& sink);

    // For the JSON routes that SOAP has no operation for, such as an administrator's. It is never delivered twice.
    HttpReply sendJson(JsonMethod method, const std::string& route, std::string_view body);

private:
    struct Request;

    HttpReply untilAnswered(const Request& request);
    HttpReply attempt(const Request& request, bool& hasDelivered);
    void locate();
    bool mayHaveStandbys() const { return addresses_ > 1 || hasMetGateway_; }

    Locator locate_;
    TimeLimits limits_;
    size_t addresses_ = 0;
    size_t turn_ = 0;  // counts the moves to the next address
    bool hasGivenStaleReply_ = false;
    bool hasMetGateway_ = false;  // a reply has named its role
    std::unique_ptr<Transport> transport_;
};

}  // namespace gridgate::bes
