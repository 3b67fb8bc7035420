// Checksums as storage systems give them over HTTP, in the Digest header of RFC 3230.
#pragma once

#include "system/descriptor.h"

namespace gridgate::transfer {

// Grid storage keeps Adler-32 for every file, and has to read the whole file for any other.
constexpr const char* kWantDigest = "Want-Digest: adler32, md5;q=0.5, sha-256;q=0.3";

// Says how the file differs from what `digest` claims. Nothing if it agrees, or if the header has no checksum that is
// known and well formed.
std::optional<std::string> mismatchOf(const Descriptor& file, std::string_view digest);

}  // namespace gridgate::transfer
