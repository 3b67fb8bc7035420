// http, https, dav, davs, ftp, sftp and scp URLs.
#include <unistd.h>

#include "model/url.h"
#include "transfer/checksums.h"
#include "transfer/endpoint.h"
#include "transfer/exchange.h"

namespace gridgate::transfer {
namespace {

constexpr int kMostRedirects = 10;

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

class NetworkEndpoint : public Endpoint {
public:
    NetworkEndpoint(ParsedUrl url, Remote login, const Policy& policy)
        : url_(std::move(url)), login_(std::move(login)), policy_(policy) {
        if (login_.user.empty() && login_.token.empty())
            std::tie(login_.user, login_.password) = std::tie(url_.user, url_.password);
    }

    std::optional<int64_t> size() override {
        if (isPresigned(url_.withoutLogin)) return std::nullopt;  // it is signed for one method, which is not HEAD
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

    // XRootD refuses to give a file at all if it is asked for a checksum, and keeps none; version 5.8 does so with 403,
    // as if the file were forbidden. If it keeps them, it answers 500 for a file that is missing or forbidden.
    void read(int64_t offset, const Receiver& receive) override {
        try {
            get(offset, receive, isWeb(url_));
        } catch (const Refusal& refusal) {
            if (refusal.status() == 500 && isWeb(url_) && !isPresigned(url_.withoutLogin)) failIfRefusedForGood();
            const bool isXrootd = lowerCase(refusal.server()).starts_with("xrootd");
            const bool mayLackChecksums =
                refusal.status() == 405 || refusal.status() == 501 || (refusal.status() == 403 && isXrootd);
            if (!mayLackChecksums) throw;
            get(offset, receive, false);
        }
    }

    // WebDAV refuses a file whose folder is missing with 409, and some servers with 404.
    void write(const Descriptor& file, int64_t offset, int64_t end, CreationFlag creation) override {
        try {
            put(file, offset, end, creation);
        } catch (const Refusal& refusal) {
            if (refusal.status() == 412)
                fail(ErrorKind::Invalid, "it is there already, and CreationFlag is dontOverwrite");
            if ((refusal.status() != 409 && refusal.status() != 404) || !makeFolderAbove(url_)) throw;
            put(file, offset, end, creation);
        }
        if (digest_.empty() && isWeb(url_) && !isPresigned(url_.withoutLogin)) askForDigest();
    }

    std::string digest() const override { return digest_; }

private:
    struct SeenEnough {};
    using Step = std::function<void(Exchange&)>;

    void get(int64_t offset, const Receiver& receive, bool wantsDigest) {
        const auto prepare = [&](Exchange& exchange) {
            if (wantsDigest) exchange.addTo(CURLOPT_HTTPHEADER, {kWantDigest});
            exchange.set(CURLOPT_FILETIME, 1L);
            exchange.set(CURLOPT_RESUME_FROM_LARGE, curl_off_t{offset});
            exchange.onBytes = [&](std::string_view bytes) {
                const auto left = exchange.fact<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
                receive({left < 0 ? -1 : offset + left, exchange.fact<curl_off_t>(CURLINFO_FILETIME_T)}, bytes);
            };
        };
        request(prepare, keepDigest());
    }

    void put(const Descriptor& file, int64_t offset, int64_t end, CreationFlag creation) {
        const auto prepare = [&](Exchange& exchange) {
            exchange.addTo(CURLOPT_HTTPHEADER, {kWantDigest});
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
        };
        request(prepare, keepDigest());
    }

    // Asks the server that has just failed, since one that redirects to it may not know.
    void failIfRefusedForGood() {
        try {
            requestAt(lastAsked_, [](Exchange& exchange) { exchange.set(CURLOPT_NOBODY, 1L); }, {});
        } catch (const Refusal& refusal) {
            if (isAmong(refusal.status(), std::array{401L, 403L, 404L})) throw;
        }
    }

    // The file has been taken, so a server that will not tell its checksum has not failed.
    void askForDigest() {
        try {
            const auto prepare = [](Exchange& exchange) {
                exchange.set(CURLOPT_NOBODY, 1L);
                exchange.addTo(CURLOPT_HTTPHEADER, {kWantDigest});
            };
            request(prepare, keepDigest());
        } catch (const Error&) {
            digest_.clear();
        }
    }

    Step keepDigest() {
        return [this](const Exchange& exchange) { digest_ = exchange.header("Digest"); };
    }

    // With the folders above that, as far as the site allows them. False if it cannot be made.
    bool makeFolderAbove(const ParsedUrl& url) {
        if (url.path == "/" || isPresigned(url.withoutLogin)) return false;
        const std::string whole = url.withoutLogin.substr(0, url.withoutLogin.find('?'));
        const ParsedUrl folder = parseUrl(whole.substr(0, whole.rfind('/', whole.size() - 2) + 1));
        const auto statusOfMaking = [&]() -> long {
            try {
                checkAllowed(folder, policy_);
                requestAt(folder, [](Exchange& exchange) { exchange.set(CURLOPT_CUSTOMREQUEST, "MKCOL"); }, {});
                return 201;
            } catch (const Refusal& refusal) {
                if (refusal.kind() == ErrorKind::Unavailable && refusal.status() != 501) throw;
                return refusal.status();
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Unavailable) throw;
                return 403;
            }
        };
        long status = statusOfMaking();
        if ((status == 409 || status == 404) && makeFolderAbove(folder)) status = statusOfMaking();
        return status == 201 || status == 405;  // the second if another job has just made it
    }

    // A password goes to no other server. A token goes to the site's data servers too, if they have TLS. A proxy can be
    // shown to anyone, since its key stays here.
    Remote loginFor(const ParsedUrl& url) const {
        if (url.hasOriginOf(url_)) return login_;
        const bool getsToken = url.scheme == "https" && isDataServer(url, policy_) && !isPresigned(url.withoutLogin);
        return {.token = getsToken ? login_.token : "", .proxy = login_.proxy};
    }

    void request(const Step& prepare, const Step& done = {}) { requestAt(url_, prepare, done); }

    // Redirects are followed here, so that each is checked.
    void requestAt(ParsedUrl url, const Step& prepare, const Step& done) {
        for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
            lastAsked_ = url;
            Exchange exchange(url, loginFor(url), policy_);
            prepare(exchange);
            const std::optional<std::string> next = exchange.perform();
            if (!next && done) done(exchange);
            if (!next) return;
            try {
                url = parseUrl(*next);
                if (!isWeb(url)) fail(ErrorKind::Unsupported, "only http and https are followed");
                if (!isDataServer(url, policy_)) checkAllowed(url, policy_);
            } catch (const Error& error) {
                fail(error.kind(), "it redirects to {}, but {}{}", showable(*next), error.what(),
                     isWeb(url) ? "; a storage system's data servers go in staging.redirects" : "");
            }
        }
        fail(ErrorKind::Invalid, "it redirects more than {} times", kMostRedirects);
    }

    ParsedUrl url_;
    Remote login_;
    const Policy& policy_;
    ParsedUrl lastAsked_;
    std::string digest_;
};

}  // namespace

std::unique_ptr<Endpoint> networkEndpoint(const ParsedUrl& url, const Remote& login, const Policy& policy) {
    return std::make_unique<NetworkEndpoint>(url, login, policy);
}

}  // namespace gridgate::transfer
