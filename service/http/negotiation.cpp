#include "service/http/negotiation.h"

#include "model/size.h"
#include "service/http/ranges.h"

namespace gridgate::http {
namespace {

// Anything shorter fits in a packet or two.
constexpr size_t kWorthCompressing = 4 * kKiB;

bool acceptsGzip(const Request& request) {
    const std::string header = lowerCase(request.header("accept-encoding"));
    std::map<std::string_view, double> weights;
    for (const std::string_view item : split(header, ",")) {
        weights[trim(split(item, ";").front())] = parseNumber<double>(split(item, "q=").back()).value_or(1);
    }
    return weights[weights.contains("gzip") ? "gzip" : "*"] > 0;
}

bool hasAlready(const Request& request, const std::string& version) {
    const std::string header = request.header("if-none-match");
    return trim(header) == "*" || isAmong(version, split(header, "\""));
}

void narrowToRange(const Request& request, Response& response) {
    response.headers.emplace_back("Accept-Ranges: bytes");
    const std::string condition = request.header("if-range");
    if (!condition.empty() && !isAmong(response.version, split(condition, "\""))) return;
    const std::optional<FilePiece> piece = parseRange(request.header("range"), response.fileEnd);
    if (!piece) return;
    const bool isEmpty = piece->first == piece->end;
    const std::string span = isEmpty ? "*" : fmt::format("{}-{}", piece->first, piece->end - 1);
    response.headers.push_back(fmt::format("Content-Range: bytes {}/{}", span, piece->whole));
    response.status = isEmpty ? 416 : 206;
    response.fileStart = piece->first;
    response.fileEnd = piece->end;
}

}  // namespace

void negotiate(const Request& request, Response& response) {
    if (response.body.size() >= kWorthCompressing) response.headers.emplace_back("Vary: Accept-Encoding");
    if (!response.version.empty()) {
        // A body's is weak, since it is the same for each encoding.
        response.headers.push_back(fmt::format("ETag: {}\"{}\"", response.file ? "" : "W/", response.version));
        response.headers.emplace_back("Cache-Control: private, no-cache");
        if (hasAlready(request, response.version)) response.status = kNotModified;
    }
    if (response.file && response.status == 200) narrowToRange(request, response);
    // A compressed body is sent in a chunk, which needs HTTP/1.1.
    if (response.body.size() >= kWorthCompressing && response.mayCompress && request.isHttp11 && acceptsGzip(request)) {
        response.body = response.body.gzipped();
        response.headers.emplace_back("Content-Encoding: gzip");
    }
}

}  // namespace gridgate::http
