// One request of a transfer, through libcurl, and what its failure means. It follows no redirect.
#pragma once

#include <functional>

#include "transfer/allow_list.h"
#include "transfer/curl_request.h"

namespace gridgate::transfer {

inline bool isWeb(const ParsedUrl& url) {
    return url.scheme == "http" || url.scheme == "https";
}

// An HTTP status that is a failure. Its kind is Forbidden if the server wants other credentials.
class Refusal : public Error {
public:
    Refusal(ErrorKind kind, long status, std::string server)
        : Error(kind, Problem{describe(status)}), status_(status), server_(std::move(server)) {}

    static std::string describe(long status) { return fmt::format("the server answered with HTTP status {}", status); }

    long status() const { return status_; }
    const std::string& server() const { return server_; }  // the reply's Server header

private:
    long status_;
    std::string server_;
};

class Exchange : public CurlRequest {
public:
    // `url` must outlive it.
    Exchange(const ParsedUrl& url, const Remote& login, const Policy& policy);

    // Gives the URL that it redirects to, or nothing if it is done. Throws an Error, which is Unavailable only if the
    // failure may pass.
    std::optional<std::string> perform();

    // All the reply's values of that header, parted by commas.
    std::string header(const char* name) const;

    // These may throw. The first gets only bytes of the file, never those of a page about it.
    std::function<void(std::string_view)> onBytes;
    std::function<size_t(char*, size_t)> fill;

private:
    long status() const { return isWeb(url_) ? fact<long>(CURLINFO_RESPONSE_CODE) : 0; }
    bool isNotReady() const { return onBytes && status() == 202; }  // as while the file is recalled from tape
    void setLogin(const Remote& login, const Policy& policy);
    bool guarded(const std::function<void()>& action);

    const ParsedUrl& url_;
    std::exception_ptr thrown_;  // libcurl's callbacks must not throw, so it is kept for afterwards
};

}  // namespace gridgate::transfer
