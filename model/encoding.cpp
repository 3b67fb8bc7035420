#include "model/encoding.h"

#include <utf8.h>

#include "model/text.h"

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

std::string asUnixText(std::string_view bytes) {
    const std::string decoded = fromMarkedUtf16(bytes);
    const std::string_view text = withoutByteOrderMark(decoded);
    const std::vector<std::string_view> lines = split(text, contains(text, "\n") ? "\r\n" : "\r");
    return join(Strings(lines.begin(), lines.end()), "\n");
}

}  // namespace gridgate
