#include "service/http/ranges.h"

#include "model/text.h"

namespace gridgate::http {

std::optional<FilePiece> parseRange(std::string_view header, int64_t size) {
    constexpr std::string_view kUnit = "bytes=";
    if (!header.starts_with(kUnit)) return std::nullopt;
    const std::vector<std::string_view> ends = split(header.substr(kUnit.size()), "-");
    if (ends.size() != 2) return std::nullopt;
    const std::optional<int64_t> first = parseNumber(ends[0]);
    const std::optional<int64_t> last = parseNumber(ends[1]);
    if (ends[0].empty() && last) return FilePiece{size - std::min(*last, size), size, size};
    if (!first || (!ends[1].empty() && last < first)) return std::nullopt;
    return FilePiece{std::min(*first, size), std::min(last.value_or(size), size - 1) + 1, size};
}

std::optional<FilePiece> parseContentRange(std::string_view header) {
    constexpr std::string_view kUnit = "bytes ";
    if (!header.starts_with(kUnit)) return std::nullopt;
    const std::vector<std::string_view> halves = split(header.substr(kUnit.size()), "/");
    const std::vector<std::string_view> ends = split(halves.front(), "-");
    if (halves.size() != 2 || ends.size() != 2) return std::nullopt;
    const std::optional<int64_t> first = parseNumber(ends[0]);
    const std::optional<int64_t> last = parseNumber(ends[1]);
    const std::optional<int64_t> whole = parseNumber(halves[1]);
    if (!first || last < first || whole <= last) return std::nullopt;
    return FilePiece{*first, *last + 1, *whole};
}

std::optional<FilePiece> pieceUploadedBy(const Request& request) {
    if (request.headers.contains("content-encoding")) fail(ErrorKind::Invalid, "an upload takes no Content-Encoding");
    const std::string range = request.header("content-range");
    if (range.empty()) return std::nullopt;
    if (std::optional<FilePiece> piece = parseContentRange(range)) return piece;
    fail(ErrorKind::Invalid, "Content-Range is \"{}\"; it must be bytes FIRST-LAST/SIZE", excerpt(range));
}

}  // namespace gridgate::http
