#include "service/api/upload.h"

#include "model/error.h"
#include "system/log.h"
#include "system/random.h"

namespace gridgate::api {
namespace {

void checkUploadSize(int64_t size, Bytes largest) {
    if (size > largest.count)
        fail(ErrorKind::TooLarge, "the file is larger than {} (staging.max_size)", readable(largest));
}

// The hidden file that an upload grows in.
struct Draft {
    UserAccess& owner;
    ConfinedPath path;
    std::string label;
    DraftFate fateWhenWhole;
    std::function<void()> onWhole;
    int64_t offset = 0;
    std::string gathered{};  // until there is enough to be worth a call to the file system

    void add(std::string_view bytes) {
        gathered += bytes;
        if (std::ssize(gathered) >= UserFile::kPieceBytes) flush();
    }

    // Gives the draft's size.
    int64_t flush() {
        const int64_t size = owner.writeDraft(path, label, offset, gathered);
        offset += std::ssize(gathered);
        gathered.clear();
        return size;
    }

    void close(DraftFate fate) const { owner.closeDraft(path, label, fate); }

    UploadResult publish() {
        flush();
        close(fateWhenWhole);
        onWhole();
        return UploadResult::Whole;
    }
};

class WholeUpload : public Upload {
public:
    WholeUpload(Draft draft, Bytes largest) : draft_(std::move(draft)), largest_(largest) {}

    ~WholeUpload() override {
        try {
            if (!isPublished_) draft_.close(DraftFate::Discard);
        } catch (const std::exception& error) {
            log::debug("cannot discard the draft of an upload: {}", error.what());
        }
    }

    void add(std::string_view bytes) override {
        checkUploadSize(size_ += std::ssize(bytes), largest_);
        draft_.add(bytes);
    }

    UploadResult finish() override {
        const UploadResult result = draft_.publish();
        isPublished_ = true;
        return result;
    }

private:
    Draft draft_;
    const Bytes largest_;
    int64_t size_ = 0;
    bool isPublished_ = false;
};

// With `published`, nothing is written, and the piece is only compared with that file. A client that has missed the
// reply to its last piece sends the piece again, when the draft has gone.
class PieceUpload : public Upload {
public:
    PieceUpload(Draft draft, FilePiece piece, std::optional<UserFile> published)
        : draft_(std::move(draft)), piece_(piece), published_(std::move(published)), next_(piece.first) {
        draft_.offset = piece.first;
        isSame_ = published_ && published_->facts().size == piece.whole;
    }

    void add(std::string_view bytes) override {
        if (std::ssize(bytes) > piece_.end - next_) failOnLength();
        if (published_) {
            isSame_ = isSame_ && published_->read(next_, std::ssize(bytes)) == bytes;
        } else {
            draft_.add(bytes);
        }
        next_ += std::ssize(bytes);
    }

    UploadResult finish() override {
        if (next_ != piece_.end) failOnLength();
        if (published_ && !isSame_) return UploadResult::Gap;
        if (published_) {
            draft_.onWhole();
            return UploadResult::Whole;
        }
        if (piece_.end >= piece_.whole) return draft_.publish();
        draft_.flush();
        draft_.close(DraftFate::Keep);
        return UploadResult::Piece;
    }

private:
    [[noreturn]] void failOnLength() const {
        fail(ErrorKind::Invalid, "the body is not the {} bytes that Content-Range gives", piece_.end - piece_.first);
    }

    Draft draft_;
    const FilePiece piece_;
    const std::optional<UserFile> published_;
    int64_t next_;
    bool isSame_;
};

// An empty one if there is no such file.
UserFile publishedFileOf(const Draft& draft) {
    try {
        return {draft.owner, draft.path};
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) throw;
        return {};
    }
}

}  // namespace

std::unique_ptr<Upload> Upload::begin(UserAccess& owner, const Path& folder, const UploadRequest& request,
                                      Bytes largest, std::function<void()> onWhole) {
    const std::optional<FilePiece>& piece = request.piece;
    checkUploadSize(piece ? piece->whole : request.size.value_or(0), largest);

    // The pieces of one file find each other by its name and size.
    const ConfinedPath path{folder, request.path};
    const std::string label =
        piece ? fmt::format("{:x}_{}", std::hash<std::string>()(path.relative.filename()), piece->whole) : randomHex(8);
    Draft draft{owner, path, label, request.isExecutable ? DraftFate::PublishExecutable : DraftFate::Publish,
                std::move(onWhole)};
    const int64_t had = draft.flush();  // refuses a path that cannot be written

    if (!piece) return std::make_unique<WholeUpload>(std::move(draft), largest);
    if (piece->first <= had) return std::make_unique<PieceUpload>(std::move(draft), *piece, std::nullopt);
    if (had > 0) return nullptr;
    draft.close(DraftFate::Discard);
    UserFile published = publishedFileOf(draft);
    return std::make_unique<PieceUpload>(std::move(draft), *piece, std::move(published));
}

}  // namespace gridgate::api
