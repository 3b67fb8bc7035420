#include "service/http/body.h"

#include <zlib.h>

#include <algorithm>

namespace gridgate::http {
namespace {

using namespace std::string_view_literals;

// RFC 1952's header with no name or time, and RFC 1951's empty last block.
constexpr std::string_view kGzipHeader = "\x1f\x8b\x08\0\0\0\0\0\0\x03"sv;
constexpr std::string_view kLastBlock = "\x03\0"sv;

std::string littleEndian(uint32_t number) {
    std::string bytes;
    for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(number >> shift);
    return bytes;
}

}  // namespace

Body& Body::add(const SharedTextPtr& each) {
    texts_.push_back(each);
    parts_.emplace_back(each->text());
    return *this;
}

void Body::frame(std::string before, std::string after) {
    add(std::move(before));
    std::rotate(parts_.begin(), parts_.end() - 1, parts_.end());
    add(std::move(after));
}

size_t Body::size() const {
    size_t total = 0;
    for (const std::string_view part : parts_) total += part.size();
    return total;
}

size_t Body::unsharedSize() const {
    size_t size = 0;
    for (const SharedTextPtr& each : texts_) size += each.use_count() == 1 ? each->text().size() : 0;
    return size;
}

Body Body::gzipped() const {
    Body packed;
    packed.gzipped_ = true;
    packed.texts_ = texts_;
    packed.parts_ = {kGzipHeader};
    uLong checksum = 0;
    for (const SharedTextPtr& each : texts_) {
        packed.parts_.emplace_back(each->deflated().blocks);
        checksum = crc32_combine(checksum, each->deflated().checksum, std::ssize(each->text()));
    }
    packed.parts_.push_back(kLastBlock);
    packed.add(littleEndian(checksum) + littleEndian(size()));
    return packed;
}

}  // namespace gridgate::http
