#include "service/folders/job_output.h"

#include "backends/site_rules.h"

namespace gridgate {
namespace {

void addLastLines(const std::function<UserFile()>& open, size_t most, LastWords& words) {
    constexpr int64_t kMostBytes = 2048;
    std::string tail;
    try {
        const UserFile file = open();
        const int64_t size = std::min(file.facts().size, kMostBytes);
        tail = file.read(file.facts().size - size, size);
        words.areOnlyTheEnd = words.areOnlyTheEnd || size < file.facts().size;
    } catch (const Error&) {
        return;
    }
    std::vector<std::string_view> all = split(tail, "\n");
    std::erase_if(all, [](std::string_view line) { return trim(line).empty(); });
    words.areOnlyTheEnd = words.areOnlyTheEnd || all.size() > most;
    const Strings earlier = words.lines;  // both files may have the same line
    for (size_t i = all.size() - std::min(all.size(), most); i < all.size(); ++i) {
        if (std::string line = excerpt(trim(all[i]), 300); !isAmong(line, earlier))
            words.lines.push_back(std::move(line));
    }
}

}  // namespace

Program JobOutput::programOf(const Job& job) const {
    JobRequest request = documents_.requestOf(job);
    resolveFileSystems(request, settings_);
    return std::move(request.program);
}

UserFile JobOutput::openPrinted(const Job& job, Stream stream, const Program& program) const {
    const bool isPattern = (stream == Stream::Output ? program.output : program.error).isPattern;
    const std::optional<Path> named =
        isPattern ? folders_.of(job).fileOf(stream) : JobPaths{job.folder}.file(stream, program);
    if (!named) return {};
    const Path& file = *named;
    const Path work = JobPaths{job.folder}.work();
    const Path relative = file.lexically_normal().lexically_relative(work.lexically_normal());
    if (relative.empty() || *relative.begin() == "..") {
        fail(ErrorKind::Invalid, "the job writes this to {}, outside its folder, so gridgate does not serve it",
             file.lexically_normal().native());
    }
    try {
        return {folders_.as(job.account), {work, relative}};
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        return {};
    }
}

UserFile JobOutput::open(const Job& job, Stream stream) const {
    const Program program = programOf(job);
    if (stream == Stream::Error && JobPaths{job.folder}.joinsStreams(program)) return {};
    return openPrinted(job, stream, program);
}

LastWords JobOutput::lastWordsOf(const Job& job, size_t mostOfEach) const {
    const JobPaths paths{job.folder};
    LastWords words;
    addLastLines([&] { return openPrinted(job, Stream::Error, programOf(job)); }, mostOfEach, words);
    addLastLines(
        [&] {
            return UserFile(folders_.as(job.account), {paths.control(), paths.log().filename()});
        },
        mostOfEach, words);
    return words;
}

}  // namespace gridgate
