#include "model/encoding.h"

#include <utf8.h>

namespace gridgate {

std::string fromMarkedUtf16(std::string_view bytes) {
    if (!bytes.starts_with("\xFF\xFE") || bytes.size() % 2 != 0) return std::string(bytes);
    std::u16string units;
    for (size_t at = 2; at < bytes.size(); at += 2)
        units += static_cast<char16_t>((bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8);
    try {
        return utf8::utf16to8(units);
    } catch (const utf8::exception&) {
        return std::string(bytes);
    }
}

}  // namespace gridgate
