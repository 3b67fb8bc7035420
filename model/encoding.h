// Text files as Windows saves them.
#pragma once

#include <string>

namespace gridgate {

// As UTF-8 if it is well-formed UTF-16 with the mark that Windows gives it. Any other bytes stay as they are.
std::string fromMarkedUtf16(std::string_view bytes);

// The same, and as a Unix editor would have saved it: without a byte order mark, and with plain line ends.
std::string asUnixText(std::string_view bytes);

}  // namespace gridgate
