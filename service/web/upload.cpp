#include "service/web/upload.h"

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

// Gathers what arrives into pieces that are worth a call to the file system.
class DraftWriter {
public:
    DraftWriter(Actor& owner, const ConfinedPath& path, const std::string& label, int64_t offset)
        : owner_(owner), path_(path), label_(label), offset_(offset) {}

    void add(std::string_view bytes) {
        gathered_ += bytes;
        if (std::ssize(gathered_) >= UserFile::kPieceBytes) flush();
    }

    // Gives the draft's size.
    int64_t flush() {
        const int64_t size = owner_.writeDraft(path_, label_, offset_, gathered_);
        offset_ += std::ssize(gathered_);
        gathered_.clear();
        return size;
    }

private:
    Actor& owner_;
    const ConfinedPath& path_;
    const std::string& label_;
    int64_t offset_;
    std::string gathered_;
};

void receiveWhole(Actor& owner, const ConfinedPath& path, const http::Request& request, Bytes largest) {
    checkUploadSize(parseNumber(request.header("content-length")).value_or(0), largest);
    const std::string label = randomHex(8);
    DraftWriter draft(owner, path, label, 0);
    draft.flush();  // a path that cannot be written is refused before the body is read
    try {
        int64_t size = 0;
        request.streamBody([&](std::string_view bytes) {
            checkUploadSize(size += std::ssize(bytes), largest);
            draft.add(bytes);
        });
        draft.flush();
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
    UserFile file;
    try {
        file = UserFile(owner, path);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) throw;
    }
    bool isSame = file.facts().size == piece.whole;
    forEachPart(request, piece, [&](int64_t offset, std::string_view bytes) {
        isSame = isSame && file.read(offset, std::ssize(bytes)) == bytes;
    });
    return isSame;
}

UploadResult receivePiece(Actor& owner, const ConfinedPath& path, const http::Request& request,
                          const http::FilePiece& piece) {
    const std::string label = fmt::format("{:x}_{}", std::hash<std::string>()(path.relative.filename()), piece.whole);
    const int64_t had = DraftWriter(owner, path, label, 0).flush();
    if (piece.first > had) {
        if (had == 0) owner.closeDraft(path, label, DraftFate::Discard);
        return had == 0 && repeatsWhatIsThere(owner, path, request, piece) ? UploadResult::Whole : UploadResult::Gap;
    }
    DraftWriter draft(owner, path, label, piece.first);
    forEachPart(request, piece, [&](int64_t, std::string_view bytes) { draft.add(bytes); });
    draft.flush();
    const bool isLast = piece.end >= piece.whole;
    owner.closeDraft(path, label, isLast ? fateOf(request) : DraftFate::Keep);
    return isLast ? UploadResult::Whole : UploadResult::Piece;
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
