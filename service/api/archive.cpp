#include "service/api/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "model/error.h"

namespace gridgate::api {

// GNU's format takes names of any length and files of any size, and stores a name's bytes as they are.
Archive::Archive(UserAccess& owner, ConfinedPath folder)
    : owner_(owner), root_(std::move(folder)), writer_(archive_write_new(), archive_write_free) {
    if (!writer_) throw std::bad_alloc();
    addEntriesOf("");
    check(archive_write_set_format_gnutar(writer_.get()));
    check(archive_write_set_bytes_per_block(writer_.get(), 0));
    const auto append = [](archive* /*writer*/, void* target, const void* bytes, size_t size) -> la_ssize_t {
        Output& output = *static_cast<Output*>(target);
        if (!output.isWanted) return -1;
        output.made.append(static_cast<const char*>(bytes), size);
        return static_cast<la_ssize_t>(size);
    };
    check(archive_write_open(writer_.get(), &output_, nullptr, append, nullptr));
}

// When it is freed, the library pads out a file that was left unfinished, however large that is, unless a write fails.
// archive_write_fail() would stop the padding too, but libarchive 3.6 then leaks its buffer.
Archive::~Archive() {
    output_.isWanted = false;
}

void Archive::check(int64_t result) const {
    if (result >= 0) return;
    const char* reason = archive_error_string(writer_.get());
    fail(ErrorKind::Internal, "cannot make the archive: {}", reason != nullptr ? reason : "no reason is given");
}

void Archive::addEntriesOf(const Path& folder) {
    std::vector<FileEntry> entries =
        owner_.listInside({root_.folder, folder.empty() ? root_.relative : root_.relative / folder});
    for (FileEntry& entry : entries) entry.name = folder / percentDecoded(entry.href);
    left_.insert(left_.begin(), entries.begin(), entries.end());
}

void Archive::beginEntry(const FileEntry& entry) {
    FileEntry found = entry;
    try {
        if (entry.type == FileType::other) fail(ErrorKind::Invalid, "it is not a regular file or a folder");
        if (entry.type == FileType::folder) addEntriesOf(entry.name);
        if (entry.type == FileType::file) {
            file_ = UserFile(owner_, {root_.folder, root_.relative / entry.name});
            offset_ = 0;
            found.size = {file_.facts().size};
        }
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) throw;
        omissions_ += oneLine(fmt::format("{}: {}", entry.name, error.what())) + "\n";
        latest_ = std::max(latest_, entry.modified);
        return;
    }
    writeHeader(found);
}

void Archive::writeHeader(const FileEntry& entry) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(), archive_entry_free);
    if (!header) throw std::bad_alloc();
    const bool isFolder = entry.type == FileType::folder;
    archive_entry_copy_pathname(header.get(), entry.name.c_str());
    archive_entry_set_filetype(header.get(), isFolder ? AE_IFDIR : AE_IFREG);
    archive_entry_set_perm(header.get(), isFolder || entry.isExecutable ? 0700 : 0600);
    archive_entry_set_size(header.get(), entry.size.count);
    archive_entry_set_mtime(header.get(), entry.modified.time_since_epoch().count(), 0);
    check(archive_write_header(writer_.get(), header.get()));
}

void Archive::write(std::string_view bytes) {
    check(archive_write_data(writer_.get(), bytes.data(), bytes.size()));
}

void Archive::finish() {
    if (!omissions_.empty()) {
        writeHeader({kOmissionsFile, FileType::file, {std::ssize(omissions_)}, latest_});
        write(omissions_);
    }
    check(archive_write_close(writer_.get()));
    isFinished_ = true;
}

std::optional<std::string> Archive::next() {
    if (isFinished_) return std::nullopt;
    while (!isFinished_ && std::ssize(output_.made) < UserFile::kPieceBytes) {
        if (const int64_t size = std::min(UserFile::kPieceBytes, file_.facts().size - offset_); size > 0) {
            write(file_.read(offset_, size));
            offset_ += size;
        } else if (left_.empty()) {
            finish();
        } else {
            const FileEntry entry = std::move(left_.front());
            left_.pop_front();
            beginEntry(entry);
        }
    }
    return std::exchange(output_.made, {});
}

}  // namespace gridgate::api
