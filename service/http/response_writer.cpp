#include "service/http/response_writer.h"

#include <fmt/chrono.h>

#include "service/http/negotiation.h"
#include "service/http/request_parser.h"

namespace gridgate::http {
namespace {

constexpr size_t kLongestShortPart = 16 * kKiB;

std::string phraseOf(const Response& response) {
    if (response.reason.empty()) return std::string(reasonPhraseOf(response.status));
    std::string phrase = excerpt(response.reason, 400);
    std::ranges::replace_if(
        phrase, [](char each) { return each < ' ' || each > '~'; }, '?');
    return phrase;
}

std::string headOf(const Request& request, const Response& response, const std::string& framing, bool keepsAlive) {
    std::string head = fmt::format(
        "HTTP/1.1 {} {}\r\nDate: {:%a, %d %b %Y %H:%M:%S} GMT\r\nContent-Type: {}\r\n{}Connection: {}\r\n"
        "X-Content-Type-Options: nosniff\r\n",
        response.status, phraseOf(response), fmt::gmtime(std::time(nullptr)), response.contentType, framing,
        keepsAlive ? "keep-alive" : "close");
    if (response.status == 503) head += "Retry-After: 5\r\n";
    if (response.status == 401) {
        // A browser answers the first with a dialog of its own, which a page's script does not want.
        if (request.header("x-requested-with").empty()) head += "WWW-Authenticate: Basic realm=\"gridgate\"\r\n";
        head += "WWW-Authenticate: Bearer realm=\"gridgate\"\r\n";
    }
    for (const std::string& line : response.headers) head.append(line).append("\r\n");
    return head + "\r\n";
}

}  // namespace

std::string framed(const std::optional<std::string>& piece, bool isChunked) {
    if (!isChunked) return piece.value_or("");
    if (!piece) return "0\r\n\r\n";
    return piece->empty() ? "" : fmt::format("{:x}\r\n{}\r\n", piece->size(), *piece);
}

ResponseWriter::ResponseWriter(const Request& request, Response response, bool keepsAlive) {
    negotiate(request, response);
    const bool hasBody = request.method != "HEAD" && response.status != kNotModified;
    const size_t length = response.file ? response.fileEnd - response.fileStart : response.body.size();

    // A compressed body goes in a chunk, since some clients take a Content-Length for its size when unpacked.
    if (hasBody && response.body.isGzipped()) response.body.frame(fmt::format("{:x}\r\n", length), "\r\n0\r\n\r\n");
    isChunked_ = hasBody && (response.body.isGzipped() || (response.isOpenEnded() && request.isHttp11));
    const bool hasLength = !response.isOpenEnded() && response.status != kNoContent;
    const std::string framing = isChunked_  ? "Transfer-Encoding: chunked\r\n"
                                : hasLength ? fmt::format("Content-Length: {}\r\n", length)
                                            : "";
    buffer_ = headOf(request, response, framing, keepsAlive);
    if (hasBody) response_ = std::move(response);
    gatherShortParts();
}

void ResponseWriter::gatherShortParts() {
    const std::vector<std::string_view>& parts = response_.body.parts();
    while (hasMore() && parts[nextPart_].size() <= kLongestShortPart) buffer_ += parts[nextPart_++];
}

std::string_view ResponseWriter::pending() {
    if (sent_ == (part_.empty() ? buffer_.size() : part_.size())) {
        sent_ = 0;
        part_ = {};
        buffer_.clear();
        gatherShortParts();
        if (buffer_.empty() && hasMore()) part_ = response_.body.parts()[nextPart_++];
        if (response_.file) {
            const int64_t size = std::min(UserFile::kPieceBytes, response_.fileEnd - response_.fileStart);
            buffer_ = response_.file->read(response_.fileStart, size);
            response_.fileStart += size;
        }
        while (response_.pieces && buffer_.empty()) {
            const std::optional<std::string> piece = response_.pieces();
            if (!piece) response_.pieces = nullptr;
            buffer_ = framed(piece, isChunked_);
        }
    }
    return (part_.empty() ? std::string_view(buffer_) : part_).substr(sent_);
}

}  // namespace gridgate::http
