#include "service/core/job_output.h"

#include "backends/site_rules.h"

namespace gridgate {
namespace {

Program programOf(const Context& context, const Job& job) {
    JobRequest request = context.documents.requestOf(job);
    resolveFileSystems(request, context.settings);
    return std::move(request.program);
}

UserFile openPrinted(const Context& context, const Job& job, const Path& file) {
    const Path work = JobPaths{job.folder}.work();
    const Path relative = file.lexically_normal().lexically_relative(work.lexically_normal());
    if (*relative.begin() == "..") {
        fail(ErrorKind::Invalid, "the job writes this to {}, outside its folder, so gridgate does not serve it",
             file.lexically_normal().native());
    }
    try {
        return {context.system.as(job.account), {work, relative}};
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        return {};
    }
}

void addLastLines(const std::function<UserFile()>& open, Strings& lines) {
    constexpr int64_t kMostBytes = 2048;
    constexpr size_t kMostLines = 3;
    std::string tail;
    try {
        const UserFile file = open();
        const int64_t size = std::min(file.facts().size, kMostBytes);
        tail = file.read(file.facts().size - size, size);
    } catch (const Error&) {
        return;
    }
    std::vector<std::string_view> all = split(tail, "\n");
    std::erase_if(all, [](std::string_view line) { return trim(line).empty(); });
    for (size_t i = all.size() - std::min(all.size(), kMostLines); i < all.size(); ++i) {
        if (std::string line = excerpt(trim(all[i]), 300); !isAmong(line, lines)) lines.push_back(std::move(line));
    }
}

}  // namespace

UserFile openOutput(const Context& context, const Job& job, Stream stream) {
    const Program program = programOf(context, job);
    const auto fileOf = [&](Stream each) { return JobPaths{job.folder}.file(each, program).lexically_normal(); };
    if (stream == Stream::Error && fileOf(stream) == fileOf(Stream::Output)) return {};
    return openPrinted(context, job, fileOf(stream));
}

Strings lastWordsOf(const Context& context, const Job& job) {
    const JobPaths paths{job.folder};
    Strings lines;
    addLastLines([&] { return openPrinted(context, job, paths.file(Stream::Error, programOf(context, job))); }, lines);
    addLastLines(
        [&] {
            return UserFile(context.system.as(job.account), {paths.control(), paths.log().filename()});
        },
        lines);
    return lines;
}

}  // namespace gridgate
