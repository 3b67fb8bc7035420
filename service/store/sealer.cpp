#include "service/store/sealer.h"

#include "model/error.h"
#include "system/hmac.h"
#include "system/openssl.h"
#include "system/posix_system.h"
#include "system/random.h"

namespace gridgate {
namespace {

constexpr size_t kNonceSize = 12;
constexpr size_t kTagSize = 16;

unsigned char* bytesOf(std::string& text) {
    return reinterpret_cast<unsigned char*>(text.data());
}

enum class Direction { Decrypt, Encrypt };

// Changes `text` in place, and makes or checks `tag`.
bool applyCipher(Direction direction, std::string key, std::string nonce, std::string row, std::string& text,
                 std::string& tag) {
    const Handle<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> owned(EVP_CIPHER_CTX_new());
    EVP_CIPHER_CTX* cipher = owned.get();
    const bool encrypts = direction == Direction::Encrypt;
    int size = 0;
    const bool isDone =
        EVP_CipherInit(cipher, EVP_aes_256_gcm(), bytesOf(key), bytesOf(nonce), encrypts ? 1 : 0) == 1 &&
        EVP_CipherUpdate(cipher, nullptr, &size, bytesOf(row), static_cast<int>(row.size())) == 1 &&
        EVP_CipherUpdate(cipher, bytesOf(text), &size, bytesOf(text), static_cast<int>(text.size())) == 1 &&
        (encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, kTagSize, tag.data()) == 1) &&
        EVP_CipherFinal(cipher, nullptr, &size) == 1 &&
        (!encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, kTagSize, tag.data()) == 1);
    ERR_clear_error();
    return isDone;
}

}  // namespace

Sealer::Sealer(std::string_view secret, Path file)
    : key_(fromBase64(hmacOf("credentials", trim(secret))).value()), file_(std::move(file)) {
    if (trim(secret).size() < 32)
        fail(ErrorKind::Invalid, "{} must have a secret of 32 bytes or more, as from openssl rand -hex 32",
             file_.native());
}

Sealer Sealer::withOwnKey(const Path& file) {
    if (!exists(file)) PosixSystem().write(file, randomHex(32) + "\n");
    return {readFile(file), file};
}

std::string Sealer::seal(std::string_view text, std::string_view row) const {
    const std::string nonce = fromBase64(hmacOf("nonce", randomHex(16))).value().substr(0, kNonceSize);
    std::string bytes(text);
    std::string tag(kTagSize, '\0');
    if (!applyCipher(Direction::Encrypt, key_, nonce, std::string(row), bytes, tag))
        fail(ErrorKind::Unavailable, "OpenSSL cannot encrypt a credential");
    return toBase64(nonce + tag + bytes);
}

std::string Sealer::open(std::string_view sealed, std::string_view row) const {
    const std::string all = fromBase64(sealed).value_or("");
    if (all.size() >= kNonceSize + kTagSize) {
        std::string tag = all.substr(kNonceSize, kTagSize);
        std::string text = all.substr(kNonceSize + kTagSize);
        if (applyCipher(Direction::Decrypt, key_, all.substr(0, kNonceSize), std::string(row), text, tag)) return text;
    }
    fail(ErrorKind::Unavailable, "its credentials were encrypted with another key than {}; put that key back",
         file_.native());
}

}  // namespace gridgate
