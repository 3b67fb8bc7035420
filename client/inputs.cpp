#include "client/inputs.h"

#include <fcntl.h>

#include "client/documents.h"
#include "client/terminal.h"
#include "jsdl/sweep.h"
#include "system/confined.h"

namespace gridgate::client {
namespace {

namespace fs = std::filesystem;

// A refusal then comes before much has been sent, and a lost connection costs one piece.
constexpr int64_t kFirstPiece = 256 * kKiB;
constexpr int64_t kLargestPiece = 16 * kMiB;

Descriptor openInput(const fs::path& path) {
    Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) failOnFile("read", path);
    if (!S_ISREG(file.status().st_mode))
        fail(ErrorKind::Invalid, "cannot send {}: it is not a regular file", path.native());
    return file;
}

void sendFile(Service& service, std::string route, const std::string& name, const fs::path& path) {
    const Descriptor file = openInput(path);
    const int64_t size = file.status().st_size;
    if ((file.status().st_mode & S_IXUSR) != 0) route += "?executable";
    ProgressBar progress(name, size);
    if (size == 0) service.upload(route, "", "");
    for (int64_t sent = 0, length = kFirstPiece; sent < size; length = std::min(2 * length, kLargestPiece)) {
        std::string piece;
        file.forEachBlock(sent, std::min(sent + length, size), path.native(),
                          [&](std::string_view bytes) { piece += bytes; });
        service.upload(route, fmt::format("Content-Range: bytes {}-{}/{}", sent, sent + std::ssize(piece) - 1, size),
                       piece);
        progress.show(sent += std::ssize(piece));
    }
}

}  // namespace

Inputs::Inputs(const Strings& paths) {
    for (const std::string& given : paths) {
        const fs::path name = (fs::absolute(given) / "").lexically_normal().parent_path().filename();
        if (!fs::is_directory(given)) {
            add(name, given);
            continue;
        }
        const size_t before = files_.size();
        for (const fs::directory_entry& entry :
             fs::recursive_directory_iterator(given, fs::directory_options::follow_directory_symlink)) {
            if (!entry.is_directory()) add(name / entry.path().lexically_relative(given), entry.path());
        }
        if (files_.size() == before) fail(ErrorKind::Invalid, "--input {} has no files in it", given);
    }
}

void Inputs::add(const fs::path& name, const fs::path& file) {
    openInput(file);
    if (name != wellFormed(name.native()) || name != trim(name.native()))
        fail(ErrorKind::Invalid, "JSDL cannot carry the name of \"{}\"; rename it", file.native());
    const auto [earlier, isNew] = files_.emplace(name, file);
    if (!isNew)
        fail(ErrorKind::Invalid, "{} and {} would both be {} in the job's folder", earlier->second.native(),
             file.native(), name.native());
}

void Inputs::declareIn(xml::Element& definition) const {
    for (const auto& [name, file] : files_) awaitUpload(definition, name);
}

void Inputs::upload(Service& service, const std::string& id, const xml::Element& definition) const {
    if (files_.empty() || service.statuses({id}).at(0).status.subState != SubState::AwaitingFiles) return;
    const xml::Element* directory = jsdl::Sweep::isIn(definition) ? nullptr : definition.find("WorkingDirectory");
    const fs::path folder = directory == nullptr ? "" : trim(directory->text);
    try {
        for (const auto& [name, file] : files_)
            sendFile(service, fileRoute(id, percentEncoded((folder / name).lexically_normal().native())), name, file);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Unavailable) service.control(JobAction::Cancel, {id});
        note(fmt::format("gridgate: activity {} {}", id,
                         error.kind() == ErrorKind::Unavailable
                             ? "still awaits its files; cancel it, or repeat this command if it had a --key"
                             : "was cancelled, since it lacks an input"));
        throw;
    }
}

}  // namespace gridgate::client
