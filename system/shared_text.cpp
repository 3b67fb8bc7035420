#include "system/shared_text.h"

#include <zlib.h>

#include <array>

namespace gridgate {
namespace {

std::string deflateBlocks(const std::string& text) {
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> endAfterwards(&stream, deflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    stream.avail_in = text.size();
    std::string blocks;
    std::array<Bytef, 16384> buffer;
    while (stream.avail_out == 0) {
        stream.next_out = buffer.data();
        stream.avail_out = buffer.size();
        deflate(&stream, Z_SYNC_FLUSH);
        blocks.append(buffer.data(), stream.next_out);
    }
    return blocks;
}

}  // namespace

const SharedText::Deflated& SharedText::deflated() const {
    std::call_once(deflating_, [&] {
        deflated_.blocks = deflateBlocks(text_);
        deflated_.checksum = crc32_z(0, reinterpret_cast<const Bytef*>(text_.data()), text_.size());
    });
    return deflated_;
}

size_t SharedText::hash() const {
    std::call_once(hashing_, [&] { hash_ = std::hash<std::string>()(text_); });
    return hash_;
}

}  // namespace gridgate
