#include "transfer/checksums.h"

#include <zlib.h>

#include "model/error.h"
#include "system/base64.h"
#include "system/openssl.h"

namespace gridgate::transfer {
namespace {

// From the header's names to OpenSSL's.
constexpr std::pair<std::string_view, const char*> kHashes[] = {
    {"md5", "MD5"}, {"sha", "SHA1"}, {"sha-256", "SHA256"}, {"sha-512", "SHA512"}};

// What the server has claimed, and what the file has, in one spelling.
using Comparison = std::optional<std::pair<std::string, std::string>>;

void forEachBlockOf(const Descriptor& file, const std::function<void(std::string_view)>& visit) {
    file.forEachBlock(0, file.status().st_size, "the file", visit);
}

// Some servers leave out leading zeros.
Comparison compareAdler(const Descriptor& file, std::string_view claimed) {
    uint32_t theirs = 0;
    const auto [end, error] = std::from_chars(claimed.begin(), claimed.end(), theirs, 16);
    if (error != std::errc() || end != claimed.end()) return std::nullopt;
    uLong ours = ::adler32_z(0, nullptr, 0);
    forEachBlockOf(file, [&](std::string_view bytes) {
        ours = ::adler32_z(ours, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    });
    return {{fmt::format("{:08x}", theirs), fmt::format("{:08x}", ours)}};
}

// XRootD sends its Adler-32 under whatever name was asked for, so a value of the wrong length is no claim.
Comparison compareHash(const Descriptor& file, const char* name, std::string_view claimed) {
    const EVP_MD* kind = EVP_get_digestbyname(name);
    const std::string theirs = fromBase64(claimed).value_or("");
    const Handle<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    if (kind == nullptr || std::ssize(theirs) != EVP_MD_get_size(kind) || EVP_DigestInit(context.get(), kind) != 1)
        return std::nullopt;
    forEachBlockOf(file, [&](std::string_view bytes) { EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()); });
    std::string ours(theirs.size(), '\0');
    EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char*>(ours.data()), nullptr);
    return {{toBase64(theirs), toBase64(ours)}};
}

}  // namespace

std::optional<std::string> mismatchOf(const Descriptor& file, std::string_view digest) {
    for (const std::string_view item : split(digest, ",")) {
        const size_t equals = item.find('=');
        if (equals == std::string_view::npos) continue;
        const std::string name = lowerCase(trim(item.substr(0, equals)));
        const std::string_view claimed = trim(item.substr(equals + 1));
        const std::optional<const char*> hash = lookUp(kHashes, name);
        const Comparison both = name == "adler32" ? compareAdler(file, claimed)
                                : hash            ? compareHash(file, *hash, claimed)
                                                  : std::nullopt;
        if (both && both->first != both->second)
            return fmt::format("the server's {} checksum is {}, but the file's here is {}", name, both->first,
                               both->second);
    }
    return std::nullopt;
}

}  // namespace gridgate::transfer
