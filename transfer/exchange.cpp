#include "transfer/exchange.h"

#include <unistd.h>

#include "system/accounts.h"

namespace gridgate::transfer {
namespace {

bool isSsh(const ParsedUrl& url) {
    return url.scheme == "sftp" || url.scheme == "scp";
}

ErrorKind kindOf(CURLcode code, const ParsedUrl& url, long reply) {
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

ErrorKind kindOfStatus(long status) {
    if (status == 404 || status == 410) return ErrorKind::NotFound;
    if (status == 401 || status == 403) return ErrorKind::Forbidden;
    return status == 408 || status == 429 || status >= 500 ? ErrorKind::Unavailable : ErrorKind::Invalid;
}

}  // namespace

Exchange::Exchange(const ParsedUrl& url, const Remote& login, const Policy& policy)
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
                if (self->onBytes && self->status() / 100 != 3 && !self->isNotReady()) self->onBytes({bytes, size});
            };
            return self->guarded(take) ? size : size_t{CURL_WRITEFUNC_ERROR};
        });
    set(CURLOPT_READDATA, this);
    set(
        CURLOPT_READFUNCTION, +[](char* buffer, size_t, size_t size, Exchange* self) {
            return self->guarded([&] { size = self->fill(buffer, size); }) ? size : size_t{CURL_READFUNC_ABORT};
        });
}

std::optional<std::string> Exchange::perform() {
    const CURLcode code = run();
    if (thrown_) std::rethrow_exception(thrown_);
    const Seconds rest(fact<curl_off_t>(CURLINFO_RETRY_AFTER));
    if (isNotReady()) throw ServerBusy("the server does not have it ready yet (HTTP status 202)", rest);
    const bool isRedirect = status() / 100 == 3;
    const bool isReceipt = fill && status() == 303;  // it has the file, and points to a page about it
    if (code == CURLE_OK && (!isRedirect || isReceipt)) return std::nullopt;
    if (const char* next = fact<char*>(CURLINFO_REDIRECT_URL); isRedirect && next != nullptr) return next;
    if (status() >= 300) {
        const ErrorKind kind = kindOfStatus(status());
        if (kind == ErrorKind::Unavailable && rest > Seconds(0)) throw ServerBusy(Refusal::describe(status()), rest);
        throw Refusal(kind, status(), header("Server"));
    }
    if (isSsh(url_) && code == CURLE_PEER_FAILED_VERIFICATION)
        fail(ErrorKind::Invalid, "the host's key is not the one in known_hosts, or it has none there");
    // A signature that does not verify is reported as any other failed handshake, but by OpenSSL's routines.
    const std::string_view complaint = complaintOf(code);
    if (contains(complaint, "alert certificate required"))
        fail(ErrorKind::Forbidden, "the server wants a certificate; delegate a proxy with gridgate delegate");
    // Before TLS 1.3, a server that wants a certificate sends no more than a general alert.
    if (code == CURLE_SSL_CONNECT_ERROR && contains(complaint, " routines:") && !contains(complaint, "eof"))
        fail(contains(complaint, " alert ") ? ErrorKind::Forbidden : ErrorKind::Invalid,
             "the server's certificate or its TLS is not accepted: {}", excerpt(complaint, 200));
    fail(kindOf(code, url_, fact<long>(CURLINFO_RESPONSE_CODE)), "{}", excerpt(complaint, 200));
}

std::string Exchange::header(const char* name) const {
    Strings values;
    for (curl_header* found = nullptr;
         curl_easy_header(handle(), name, values.size(), CURLH_HEADER, -1, &found) == CURLHE_OK;)
        values.emplace_back(found->value);
    return join(values, ",");
}

void Exchange::setLogin(const Remote& login, const Policy& policy) {
    if (!login.token.empty()) {
        set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        set(CURLOPT_XOAUTH2_BEARER, login.token.c_str());
    } else if (!login.user.empty()) {
        set(CURLOPT_USERNAME, login.user.c_str());
        set(CURLOPT_PASSWORD, login.password.c_str());
    }
    if (std::string proxy = login.proxy; !proxy.empty() && url_.scheme == "https") {
        curl_blob blob{proxy.data(), proxy.size(), CURL_BLOB_COPY};
        set(CURLOPT_SSLCERT_BLOB, &blob);
        set(CURLOPT_SSLKEY_BLOB, &blob);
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

bool Exchange::guarded(const std::function<void()>& action) {
    try {
        action();
    } catch (...) {
        thrown_ = std::current_exception();
    }
    return !thrown_;
}

}  // namespace gridgate::transfer
