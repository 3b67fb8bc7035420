#include "service/http/request_body.h"

#include <zlib.h>

#include <array>

namespace gridgate::http {
namespace {

void endUnpacking(z_stream* stream) {
    inflateEnd(stream);
    delete stream;
}

[[noreturn]] void failOnPacking() {
    fail(ErrorKind::Malformed, "the request's body is cut short or wrongly encoded");
}

}  // namespace

RequestBody::RequestBody(const Request& request, std::optional<uint64_t> size, const Limits& limits, Budget& budget)
    : request_(request), limits_(limits), budget_(budget), unpacker_(nullptr, endUnpacking) {
    if (size > static_cast<uint64_t>(limits.requestSize.count)) failOnSize();
    if (isAmong(lowerCase(request.header("content-encoding")), std::array{"gzip", "deflate"})) {
        constexpr int kEitherHeader = 32;
        unpacker_.reset(new z_stream{});
        if (inflateInit2(unpacker_.get(), MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
    }
    // A body of unknown size is most often a small one, so add() counts it only once it has proved large.
    const int64_t most = unpacker_ ? limits.requestSize.count : static_cast<int64_t>(size.value_or(0));
    if (most > Budget::kFreeBytes) transit_ = budget.transit.queueFor(most, request.wake);
}

RequestBody::~RequestBody() = default;

void RequestBody::failOnSize() const {
    throw ProtocolError(
        413, fmt::format("the request is larger than {} (limits.request_size)", readable(limits_.requestSize)));
}

void RequestBody::add(std::string_view bytes) {
    if (unpacker_) return unpack(bytes);
    append(bytes);
    if (!transit_ && std::ssize(text_) > Budget::kFreeBytes)
        transit_ = budget_.transit.queueFor(limits_.requestSize.count, request_.wake);
}

void RequestBody::append(std::string_view bytes) {
    if (std::ssize(text_) + std::ssize(bytes) > limits_.requestSize.count) failOnSize();
    text_ += bytes;
}

void RequestBody::unpack(std::string_view bytes) {
    z_stream& stream = *unpacker_;
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = bytes.size();
    std::array<char, 16 * kKiB> buffer;
    do {
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = buffer.size();
        const int result = inflate(&stream, Z_NO_FLUSH);
        isUnpacked_ = result == Z_STREAM_END;
        if (isUnpacked_ ? stream.avail_in > 0 : result != Z_OK && result != Z_BUF_ERROR) failOnPacking();
        append({buffer.data(), buffer.size() - stream.avail_out});
    } while (!isUnpacked_ && stream.avail_out == 0);
}

void RequestBody::finish() {
    if (unpacker_ && !isUnpacked_) failOnPacking();
    const int64_t size = std::ssize(text_);
    if (size <= Budget::kFreeBytes) return transit_.reset();
    transit_ = budget_.transit.overdraw(size);  // in place of the most that the body might have been
    work_ = budget_.work.queueFor(size * Budget::kWorkPerByte, request_.wake);
}

bool RequestBody::isWaitingForRoom() {
    if (!work_) return transit_ && !*transit_;
    if (!*work_) return true;
    transit_.reset();  // the room for the work includes the body
    return false;
}

}  // namespace gridgate::http
