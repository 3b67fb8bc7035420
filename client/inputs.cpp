#include "client/inputs.h"

#include <fcntl.h>
#include <glob.h>

#include "client/input_archive.h"
#include "client/terminal.h"
#include "forms/job_editor.h"
#include "jsdl/sweep.h"
#include "model/path_patterns.h"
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

void sendFile(Service& service, std::string route, const std::string& name, const Descriptor& file) {
    const int64_t size = file.status().st_size;
    if ((file.status().st_mode & S_IXUSR) != 0) route += "?executable";
    ProgressBar progress(name, size);
    if (size == 0) service.upload(route, "", "");
    for (int64_t sent = 0, length = kFirstPiece; sent < size; length = std::min(2 * length, kLargestPiece)) {
        std::string piece;
        file.forEachBlock(sent, std::min(sent + length, size), name, [&](std::string_view bytes) { piece += bytes; });
        service.upload(route, fmt::format("Content-Range: bytes {}-{}/{}", sent, sent + std::ssize(piece) - 1, size),
                       piece);
        progress.show(sent += std::ssize(piece));
    }
}

// A file of exactly that name wins over the wildcards in it.
Strings matchesOf(const std::string& pattern) {
    if (!hasWildcard(pattern) || fs::exists(pattern)) return {pattern};
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> freeing(&found, ::globfree);
    if (::glob(pattern.c_str(), 0, nullptr, &found) != 0) fail(ErrorKind::NotFound, "no file matches {}", pattern);
    return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// The names that the document has a DataStaging for, or a FileSweep.
void addFileNames(const xml::Element& element, std::set<std::string>& names) {
    if (element.name == "FileName") names.insert(fs::path(trim(element.text)).lexically_normal());
    for (const xml::Element& child : element.children) addFileNames(child, names);
}

// Throws if the document fetches the file from elsewhere.
bool awaitsUpload(const xml::Element& description, const std::string& name) {
    for (const xml::Element& each : description.children) {
        const xml::Element* source = each.name == "DataStaging" ? each.child("Source") : nullptr;
        if (source == nullptr || fs::path(each.childText("FileName")).lexically_normal() != name) continue;
        if (source->childText("URI").empty() && trim(source->text).empty()) return true;
        source->reject("fetches {}, and so does --input; keep one", excerpt(name));
    }
    return false;
}

}  // namespace

Inputs::Inputs(const Strings& byName, const Strings& byPath) {
    for (const std::string& pattern : byName) {
        for (const std::string& given : matchesOf(pattern)) {
            const fs::path name = (fs::absolute(given) / "").lexically_normal().parent_path().filename();
            if (given == "." || given == "./")
                note(fmt::format(
                    "gridgate: note: --input . arrives as the folder {}; --input-path . sends what is in it",
                    name.native()));
            addTree(name, given);
        }
    }
    for (const std::string& pattern : byPath) {
        for (const std::string& given : matchesOf(pattern)) {
            const fs::path name = fs::path(given).lexically_normal();
            if (name.is_absolute() || *name.begin() == "..")
                fail(ErrorKind::Invalid, "--input-path {} is not below this folder; send it with --input", given);
            addTree(name, given);
        }
    }
}

Inputs Inputs::with(const std::vector<forms::Upload>& uploads) const {
    Inputs all = *this;
    for (const forms::Upload& upload : uploads) {
        if (!files_.contains(upload.name)) all.add(upload.name, upload.source);
    }
    return all;
}

void Inputs::addTree(const fs::path& name, const fs::path& top) {
    if (!fs::is_directory(top)) return add(name, top);
    if (fs::is_empty(top)) emptyFolders_.emplace(name, top);
    for (const fs::directory_entry& entry : fs::directory_iterator(top))
        addTree((name / entry.path().filename()).lexically_normal(), entry.path());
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

// The largest files stay out, since the archive takes as much room again, here and at the site.
Inputs::Files Inputs::archivedFor(const xml::Element& definition) const {
    constexpr size_t kMostAlone = 100;
    constexpr uintmax_t kSmall = kMiB;
    Files archived = emptyFolders_;
    if (files_.size() <= kMostAlone) return archived;

    std::set<std::string> named;
    addFileNames(definition, named);
    std::multimap<uintmax_t, Files::value_type, std::greater<>> bySize;
    for (const auto& each : files_) {
        if (!named.contains(each.first)) bySize.emplace(fs::file_size(each.second), each);
    }
    size_t alone = 0;
    for (const auto& [size, file] : bySize) {
        if (size <= kSmall || ++alone > kMostAlone) archived.insert(file);
    }
    return archived;
}

xml::Element Inputs::declaredIn(const xml::Element& definition) const {
    const xml::Element* description = definition.child("JobDescription");
    if (description == nullptr) return definition;
    forms::JobEditor job(definition);
    const Files archived = archivedFor(definition);
    for (const auto& [name, file] : files_) {
        if (!archived.contains(name) && !awaitsUpload(*description, name)) job.addInput(name, "");
    }
    if (!archived.empty()) job.addInput(std::string(kInputArchive), "", true);
    return job.document();
}

void Inputs::upload(Service& service, const std::string& id, const xml::Element& definition) const {
    const bool hasAny = !files_.empty() || !emptyFolders_.empty();
    if (!hasAny || service.statuses({id}).at(0).status.subState != SubState::AwaitingFiles) return;
    const xml::Element* directory = jsdl::Sweep::isIn(definition) ? nullptr : definition.find("WorkingDirectory");
    const fs::path folder = directory == nullptr ? "" : trim(directory->text);
    const auto send = [&](const std::string& name, const Descriptor& file) {
        sendFile(service, fileRoute(id, percentEncoded((folder / name).lexically_normal().native())), name, file);
    };
    try {
        const Files archived = archivedFor(definition);
        if (!archived.empty()) send(std::string(kInputArchive), archiveOf(archived));
        for (const auto& [name, file] : files_) {
            if (!archived.contains(name)) send(name, openInput(file));
        }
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
