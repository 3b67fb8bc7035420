#include "service/web/upload.h"

#include <unistd.h>

#include "service/http/ranges.h"
#include "system/random.h"

namespace gridgate {
namespace {

void checkUploadSize(int64_t size, Bytes largest) {
    if (size > largest.count)
        fail(ErrorKind::TooLarge, "the file is larger than {} (staging.max_size)", readable(largest));
}

DraftFate fateOf(const http::Request& request) {
    for (const auto& [name, value] : request.query) {
        if (name != "executable" || !value.empty())
            fail(ErrorKind::Invalid, "an upload takes no parameter but ?executable");
    }
    return request.query.empty() ? DraftFate::Publish : DraftFate::PublishExecutable;
}

void receiveWhole(Actor& owner, const ConfinedPath& path, const http::Request& request, Bytes largest) {
    checkUploadSize(parseNumber(request.header("content-length")).value_or(0), largest);
    const std::string label = randomHex(8);
    const Descriptor draft = owner.openDraft(path, label);
    try {
        int64_t size = 0;
        request.streamBody([&](std::string_view bytes) {
            checkUploadSize(size += std::ssize(bytes), largest);
            draft.write(bytes, "the file");
        });
        draft.flush("the file");
        owner.closeDraft(path, label, fateOf(request));
    } catch (const Error&) {
        owner.closeDraft(path, label, DraftFate::Discard);
        throw;
    }
}

void forEachPart(const http::Request& request, const http::FilePiece& piece,
                 const std::function<void(int64_t, std::string_view)>& use) {
    int64_t offset = piece.first;
    const auto failOnLength = [&] {
        fail(ErrorKind::Invalid, "the body is not the {} bytes that Content-Range gives", piece.end - piece.first);
    };
    request.streamBody([&](std::string_view bytes) {
        if (std::ssize(bytes) > piece.end - offset) failOnLength();
        use(offset, bytes);
        offset += std::ssize(bytes);
    });
    if (offset != piece.end) failOnLength();
}

// A client that missed the reply to its last piece sends that again.
bool repeatsWhatIsThere(Actor& owner, const ConfinedPath& path, const http::Request& request,
                        const http::FilePiece& piece) {
    Descriptor file;
    try {
        file = owner.openInside(path);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) throw;
    }
    bool isSame = file.status().st_size == piece.whole;
    forEachPart(request, piece, [&](int64_t offset, std::string_view bytes) {
        isSame = isSame && file.holds(offset, bytes, "the file");
    });
    return isSame;
}

UploadResult receivePiece(Actor& owner, const ConfinedPath& path, const http::Request& request,
                          const http::FilePiece& piece) {
    const std::string label = fmt::format("{:x}_{}", std::hash<std::string>()(path.relative.filename()), piece.whole);
    const Descriptor draft = owner.openDraft(path, label);
    const int64_t had = draft.status().st_size;
    if (piece.first > had) {
        if (had == 0) owner.closeDraft(path, label, DraftFate::Discard);
        return had == 0 && repeatsWhatIsThere(owner, path, request, piece) ? UploadResult::Whole : UploadResult::Gap;
    }
    ::lseek(draft.get(), piece.first, SEEK_SET);
    forEachPart(request, piece, [&](int64_t, std::string_view bytes) { draft.write(bytes, "the file"); });
    draft.flush("the file");
    if (piece.end < piece.whole) return UploadResult::Piece;
    owner.closeDraft(path, label, fateOf(request));
    return UploadResult::Whole;
}

}  // namespace

UploadResult receiveUpload(Actor& owner, const ConfinedPath& path, const http::Request& request, Bytes largest) {
    fateOf(request);  // before the body is read
    const std::string range = request.header("content-range");
    if (range.empty()) return receiveWhole(owner, path, request, largest), UploadResult::Whole;
    const std::optional<http::FilePiece> piece = http::parseContentRange(range);
    if (!piece) fail(ErrorKind::Invalid, "Content-Range is \"{}\"; it must be bytes FIRST-LAST/SIZE", excerpt(range));
    checkUploadSize(piece->whole, largest);
    return receivePiece(owner, path, request, *piece);
}

}  // namespace gridgate
