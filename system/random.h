// Unguessable text, for ids and tokens.
#pragma once

#include <string>

namespace gridgate {

// Twice as many hexadecimal digits as `bytes`.
std::string randomHex(size_t bytes);

}  // namespace gridgate
