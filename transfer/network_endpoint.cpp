// http, https, ftp, sftp and scp URLs, through libcurl.
#include <unistd.h>

#include "model/error.h"
#include "model/url.h"
#include "system/accounts.h"
#include "transfer/curl_request.h"
#include "transfer/endpoint.h"

namespace gridgate::transfer {
namespace {

constexpr int kMostRedirects = 10;

bool isWeb(const ParsedUrl& url) {
    return url.scheme == "http" || url.scheme == "https";
}

bool isSsh(const ParsedUrl& url) {
    return url.scheme == "sftp" || url.scheme == "scp";
}

ErrorKind kindOf(CURLcode code, const ParsedUrl& url, long reply) {
    if (isWeb(url) && reply >= 400) {
        if (reply == 404 || reply == 410) return ErrorKind::NotFound;
        return reply == 408 || reply == 429 || reply >= 500 ? ErrorKind::Unavailable : ErrorKind::Invalid;
    }
    if (url.scheme == "ftp" && reply / 100 == 4) return ErrorKind::Unavailable;
    if (code == CURLE_REMOTE_FILE_NOT_FOUND || (url.scheme == "ftp" && reply == 550)) return ErrorKind::NotFound;
    const auto passing = {CURLE_COULDNT_RESOLVE_HOST,
                          CURLE_COULDNT_CONNECT,
                          CURLE_OPERATION_TIMEDOUT,
                          CURLE_PARTIAL_FILE,
                          CURLE_GOT_NOTHING,
                          CURLE_SEND_ERROR,
                          CURLE_RECV_ERROR,
                          CURLE_SSL_CONNECT_ERROR,
                          CURLE_HTTP2,
                          CURLE_HTTP2_STREAM,
                          CURLE_FTP_CANT_GET_HOST,
                          CURLE_FAILED_INIT,
                          CURLE_SSH};
    return isAmong(code, passing) ? ErrorKind::Unavailable : ErrorKind::Invalid;
}

// The name follows eight fields and one space.
FileEntry entryIn(std::string_view line) {
    size_t at = 0;
    for (int field = 0; field < 8; ++field) at = line.find(' ', line.find_first_not_of(' ', at));
    std::string_view name = at == std::string_view::npos ? "" : line.substr(at + 1);
    if (name.ends_with('\r')) name.remove_suffix(1);
    if (line.starts_with('l')) name = name.substr(0, name.find(" -> "));
    if (name.empty() || contains(name, "/"))
        fail(ErrorKind::Invalid, "the server lists folders in a form that is not known: \"{}\"", excerpt(line));
    // A link is taken for a file. If it is not one, fetching it says so.
    return {std::string(name), line.starts_with('d')               ? FileType::folder
                               : contains("-l", line.substr(0, 1)) ? FileType::file
                                                                   : FileType::other};
}

// One request. libcurl's callbacks must not throw, so what they would have thrown is kept for afterwards.
class Exchange : public CurlRequest {
public:
    Exchange(const ParsedUrl& url, const Remote& login, const Policy& policy)
        : CurlRequest(url.withoutLogin, url.scheme, policy.caDir), url_(url) {
        set(CURLOPT_FAILONERROR, 1L);
        set(CURLOPT_BUFFERSIZE, 256 * kKiB);
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        for (const CURLoption limit : {CURLOPT_CONNECTTIMEOUT, CURLOPT_LOW_SPEED_TIME, CURLOPT_SERVER_RESPONSE_TIMEOUT})
            set(limit, policy.timeout.count());
        setLogin(login, policy);
        set(CURLOPT_WRITEDATA, this);
        set(
            CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t size, Exchange* self) {
                const auto take = [&] {
                    if (self->onBytes && !self->isRedirect()) self->onBytes({bytes, size});
                };
                return self->guarded(take) ? size : size_t{CURL_WRITEFUNC_ERROR};
            });
        set(CURLOPT_READDATA, this);
        set(
            CURLOPT_READFUNCTION, +[](char* buffer, size_t, size_t size, Exchange* self) {
                return self->guarded([&] { size = self->fill(buffer, size); }) ? size : size_t{CURL_READFUNC_ABORT};
            });
    }

    // Gives the URL that it redirects to, or nothing if it is done.
    std::optional<std::string> perform() {
        const CURLcode code = run();
        if (thrown_) std::rethrow_exception(thrown_);
        const long reply = fact<long>(CURLINFO_RESPONSE_CODE);
        const bool isReceipt = fill && reply == 303;  // it has the file, and points to a page about it
        if (code == CURLE_OK && (!isRedirect() || isReceipt)) return std::nullopt;
        if (const char* next = fact<char*>(CURLINFO_REDIRECT_URL); isRedirect() && next != nullptr) return next;
        if (const auto rest = fact<curl_off_t>(CURLINFO_RETRY_AFTER);
            isWeb(url_) && rest > 0 && (reply == 429 || reply == 503))
            throw ServerBusy(fmt::format("the server answered with HTTP status {}", reply), Seconds(rest));
        if (isWeb(url_) && reply >= 300)
            fail(kindOf(code, url_, reply), "the server answered with HTTP status {}", reply);
        if (isSsh(url_) && code == CURLE_PEER_FAILED_VERIFICATION)
            fail(ErrorKind::Invalid, "the host's key is not the one in known_hosts, or it has none there");
        // A signature that does not verify is reported as any other failed handshake, but by OpenSSL's routines.
        const std::string_view complaint = complaintOf(code);
        if (code == CURLE_SSL_CONNECT_ERROR && contains(complaint, " routines:") && !contains(complaint, "eof"))
            fail(ErrorKind::Invalid, "the server's certificate or its TLS is not accepted: {}",
                 excerpt(complaint, 200));
        fail(kindOf(code, url_, reply), "{}", excerpt(complaint, 200));
    }

    std::function<void(std::string_view)> onBytes;
    std::function<size_t(char*, size_t)> fill;

private:
    bool isRedirect() const { return isWeb(url_) && fact<long>(CURLINFO_RESPONSE_CODE) / 100 == 3; }

    void setLogin(const Remote& login, const Policy& policy) {
        if (!login.token.empty()) {
            set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
            set(CURLOPT_XOAUTH2_BEARER, login.token.c_str());
        } else if (!login.user.empty()) {
            set(CURLOPT_USERNAME, login.user.c_str());
            set(CURLOPT_PASSWORD, login.password.c_str());
        }
        if (!isSsh(url_)) return;
        const Account account = ownAccount();
        const std::string keys = account.home + "/.ssh/";
        if (login.user.empty()) set(CURLOPT_USERNAME, account.name.c_str());
        set(CURLOPT_SSH_KNOWNHOSTS, (policy.knownHosts.empty() ? keys + "known_hosts" : policy.knownHosts).c_str());
        set(CURLOPT_SSH_AUTH_TYPES,
            long{login.password.empty() ? CURLSSH_AUTH_PUBLICKEY : CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD});
        for (const char* name : {"id_rsa", "id_ecdsa", "id_ed25519"}) {
            if (::access((keys + name).c_str(), R_OK) == 0) set(CURLOPT_SSH_PRIVATE_KEYFILE, (keys + name).c_str());
        }
    }

    bool guarded(const std::function<void()>& action) {
        try {
            action();
        } catch (...) {
            thrown_ = std::current_exception();
        }
        return !thrown_;
    }

    const ParsedUrl& url_;
    std::exception_ptr thrown_;
};

class NetworkEndpoint : public Endpoint {
public:
    NetworkEndpoint(ParsedUrl url, Remote login, const Policy& policy)
        : url_(std::move(url)), login_(std::move(login)), policy_(policy) {
        if (login_.user.empty() && login_.token.empty()) login_ = {.user = url_.user, .password = url_.password};
    }

    std::optional<int64_t> size() override {
        int64_t found = 0;
        try {
            request(
                [&](Exchange& exchange) {
                    if (url_.scheme != "scp") exchange.set(CURLOPT_NOBODY, 1L);
                    if (url_.scheme == "scp") exchange.onBytes = [](std::string_view) { throw SeenEnough(); };
                },
                [&](const Exchange& exchange) {
                    found = exchange.fact<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
                });
        } catch (const SeenEnough&) {
            return found;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::NotFound) throw;
            return std::nullopt;
        }
        return std::max<int64_t>(found, 0);
    }

    // libcurl lists a folder for a URL that ends in a slash. SFTP servers, and most of FTP, print lines as `ls -l`
    // does.
    std::optional<std::vector<FileEntry>> list() override {
        if ((url_.scheme != "ftp" && url_.scheme != "sftp") || !url_.path.ends_with('/')) return std::nullopt;
        constexpr size_t kLongestListing = 256 * kMiB;
        std::string listing;
        request([&](Exchange& exchange) {
            exchange.onBytes = [&](std::string_view bytes) {
                if (listing.append(bytes).size() > kLongestListing)
                    fail(ErrorKind::TooLarge, "its listing is too long");
            };
        });
        std::vector<FileEntry> entries;
        for (const std::string_view line : split(listing, "\n")) {
            if (trim(line).empty() || line.starts_with("total ")) continue;
            if (FileEntry entry = entryIn(line); entry.name != "." && entry.name != "..")
                entries.push_back(std::move(entry));
        }
        return entries;
    }

    void read(int64_t offset, const Receiver& receive) override {
        request([&](Exchange& exchange) {
            exchange.set(CURLOPT_FILETIME, 1L);
            exchange.set(CURLOPT_RESUME_FROM_LARGE, curl_off_t{offset});
            exchange.onBytes = [&](std::string_view bytes) {
                const auto left = exchange.fact<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
                receive({left < 0 ? -1 : offset + left, exchange.fact<curl_off_t>(CURLINFO_FILETIME_T)}, bytes);
            };
        });
    }

    void write(const Descriptor& file, int64_t offset, int64_t end, CreationFlag creation) override {
        request([&](Exchange& exchange) {
            if (creation == CreationFlag::dontOverwrite) exchange.addTo(CURLOPT_HTTPHEADER, {"If-None-Match: *"});
            exchange.set(CURLOPT_UPLOAD, 1L);
            exchange.set(CURLOPT_INFILESIZE_LARGE, curl_off_t{end - offset});
            exchange.set(CURLOPT_APPEND, long{creation == CreationFlag::append});
            exchange.set(CURLOPT_FTP_CREATE_MISSING_DIRS, long{CURLFTP_CREATE_DIR_RETRY});
            exchange.fill = [&, at = offset](char* buffer, size_t size) mutable {
                const ssize_t count =
                    ::pread(file.get(), buffer, std::min<int64_t>(static_cast<int64_t>(size), end - at), at);
                if (count < 0) failWithErrno("read", "the file");
                at += count;
                return static_cast<size_t>(count);
            };
        });
    }

private:
    struct SeenEnough {};

    // Redirects are followed here, so that each is checked, and the login goes to no other server.
    void request(const std::function<void(Exchange&)>& prepare, const std::function<void(const Exchange&)>& done = {}) {
        ParsedUrl url = url_;
        for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
            Exchange exchange(url, url.hasOriginOf(url_) ? login_ : Remote{}, policy_);
            prepare(exchange);
            const std::optional<std::string> next = exchange.perform();
            if (!next && done) done(exchange);
            if (!next) return;
            try {
                url = parseUrl(*next);
                if (!isWeb(url)) fail(ErrorKind::Unsupported, "only http and https are followed");
                checkAllowed(url, policy_);
            } catch (const Error& error) {
                fail(error.kind(), "it redirects to {}, but {}", showable(*next), error.what());
            }
        }
        fail(ErrorKind::Invalid, "it redirects more than {} times", kMostRedirects);
    }

    ParsedUrl url_;
    Remote login_;
    const Policy& policy_;
};

}  // namespace

std::unique_ptr<Endpoint> networkEndpoint(const ParsedUrl& url, const Remote& login, const Policy& policy) {
    return std::make_unique<NetworkEndpoint>(url, login, policy);
}

}  // namespace gridgate::transfer
