#include "system/random.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>

#include "model/error.h"

namespace gridgate {

std::string randomHex(size_t bytes) {
    std::vector<unsigned char> random(bytes);
    if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1) fail(ErrorKind::Unavailable, "no random numbers");
    return fmt::format("{:02x}", fmt::join(random, ""));
}

}  // namespace gridgate
