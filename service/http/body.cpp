#include "service/http/body.h"

#include <zlib.h>

#include <algorithm>
#include <array>

namespace gridgate::http {
namespace {

using namespace std::string_view_literals;

// RFC 1952's header with no name or time, and RFC 1951's empty last block.
constexpr std::string_view kGzipHeader = "\x1f\x8b\x08\0\0\0\0\0\0\x03"sv;
constexpr std::string_view kLastBlock = "\x03\0"sv;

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

std::string littleEndian(uint32_t number) {
    std::string bytes;
    for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(number >> shift);
    return bytes;
}

}  // namespace

const Piece::Deflated& Piece::deflated() const {
    std::call_once(deflating_, [&] {
        deflated_.blocks = deflateBlocks(text_);
        deflated_.checksum = crc32_z(0, reinterpret_cast<const Bytef*>(text_.data()), text_.size());
    });
    return deflated_;
}

size_t Piece::hash() const {
    std::call_once(hashing_, [&] { hash_ = std::hash<std::string>()(text_); });
    return hash_;
}

Body& Body::add(const SharedPiece& piece) {
    pieces_.push_back(piece);
    parts_.emplace_back(piece->text());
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
    for (const SharedPiece& piece : pieces_) size += piece.use_count() == 1 ? piece->text().size() : 0;
    return size;
}

Body Body::gzipped() const {
    Body packed;
    packed.gzipped_ = true;
    packed.pieces_ = pieces_;
    packed.parts_ = {kGzipHeader};
    uLong checksum = 0;
    for (const SharedPiece& piece : pieces_) {
        packed.parts_.emplace_back(piece->deflated().blocks);
        checksum = crc32_combine(checksum, piece->deflated().checksum, std::ssize(piece->text()));
    }
    packed.parts_.push_back(kLastBlock);
    packed.add(littleEndian(checksum) + littleEndian(size()));
    return packed;
}

}  // namespace gridgate::http
