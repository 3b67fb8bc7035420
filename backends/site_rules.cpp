#include "backends/site_rules.h"

#include "backends/program_rules.h"
#include "backends/runtime_environments.h"
#include "model/error.h"

namespace gridgate {
namespace {

template <class Table>
std::string keysOf(const Table& table) {
    Strings keys;
    for (const auto& [key, value] : table) keys.push_back(key);
    return keys.empty() ? "none" : join(keys, ", ");
}

void checkAccount(const Program& program, const Account& account) {
    if (!program.user.empty() && program.user != account.name) {
        refuse("UserName", "is {}, but your jobs run as {}", excerpt(program.user), account.name);
    }
    if (!program.group.empty() && program.group != account.groups.at(0)) {
        refuse("GroupName", "is {}, but your jobs run in the group {}", excerpt(program.group), account.groups.at(0));
    }
}

const std::string& mountPointOf(const std::string& name, const Settings& settings) {
    const auto found = settings.fileSystems.find(name);
    if (found == settings.fileSystems.end()) {
        refuse("FileSystem", "{} is not configured here; the site has: {}", excerpt(name),
               keysOf(settings.fileSystems));
    }
    return found->second;
}

void placeStagedFile(StagedFile& staged, const Word& directory, const Settings& settings) {
    const bool followsDirectory = staged.file.fileSystem.empty();
    const std::string& fileSystem = followsDirectory ? directory.fileSystem : staged.file.fileSystem;
    Path above = followsDirectory ? directory.text : "";
    if (!fileSystem.empty()) {
        staged.mountPoint = mountPointOf(fileSystem, settings);
        above = above.relative_path();
    }
    const Path path = (above / staged.file.text).lexically_normal();
    if (path.is_absolute() || *path.begin() == "..") {
        refuse("WorkingDirectory",
               "is {}, but staging is not supported outside the job's folder and the site's file systems; make it "
               "relative, or give it a filesystemName",
               excerpt(directory.text));
    }
    if (staged.isUploaded && !fileSystem.empty())
        refuse("DataStaging", "awaits the upload of {}, which can only go to the job's folder, not to {}",
               excerpt(staged.file.text), fileSystem);
    staged.path = path.has_filename() ? path : path.parent_path();
}

// An input may be the program, which is then not executable yet, but may not be where its output goes.
void relateInputs(Launch& launch) {
    Program& program = launch.request.program;
    for (const StagedFile& staged : launch.request.staging) {
        if (!staged.isInput()) continue;
        const Path file = (launch.paths.folderOf(staged) / staged.path).lexically_normal();
        for (const Stream stream : {Stream::Output, Stream::Error}) {
            if (file == launch.paths.file(stream, program).lexically_normal())
                refuse("DataStaging", "brings {}, which the program's output would replace; rename one",
                       excerpt(staged.file.text));
        }
        const auto isFoundFrom = [&](const Path& folder) {
            return (folder / program.executable.text).lexically_normal() == file;
        };
        if (program.executable.text.empty()) continue;
        if (!isFoundFrom(launch.paths.directory(program)) && !isFoundFrom(launch.paths.work())) continue;
        program.executable = {file};
        program.isStaged = true;
    }
}

}  // namespace

void resolveFileSystems(JobRequest& request, const Settings& settings) {
    for (const auto& [name, wanted] : request.resources.fileSystems) {
        const std::string& mountPoint = mountPointOf(name, settings);
        if (!wanted.empty() && Path(wanted) / "" != Path(mountPoint) / "") {
            refuse("MountPoint", "is {}, but {} is at {} here", excerpt(wanted), name, mountPoint);
        }
    }
    const auto resolve = [&](Word& word) {
        if (word.fileSystem.empty()) return;
        Path path = mountPointOf(word.fileSystem, settings);
        if (!word.text.empty()) path /= Path(word.text).relative_path();
        word = {path};
    };
    Program& program = request.program;
    for (Word* word : {&program.executable, &program.input, &program.output, &program.error, &program.directory}) {
        resolve(*word);
    }
    for (Word& argument : program.arguments) resolve(argument);
    for (auto& [name, value] : program.environment) resolve(value);
}

void placeStagedFiles(JobRequest& request, const Settings& settings) {
    for (StagedFile& staged : request.staging) placeStagedFile(staged, request.program.directory, settings);
}

void applySiteRules(Launch& launch, const Settings& settings) {
    JobRequest& request = launch.request;
    checkAccount(request.program, launch.account);
    applyApplication(request, settings);
    applyEnvironments(request, settings);
    applyLauncher(request, settings);
    if (std::ssize(request.staging) > settings.staging.maxFiles.get()) {
        failElement(ErrorKind::TooLarge, "DataStaging",
                    "appears {} times, but the most is {} (staging.max_files); name a folder, or use wildcards",
                    request.staging.size(), settings.staging.maxFiles.get());
    }
    placeStagedFiles(request, settings);
    resolveFileSystems(request, settings);
    relateInputs(launch);
    if (!request.program.isGiven()) request.program.executable = {"/bin/true"};  // it only moves files
}

std::string defaultQueue(const Settings& settings) {
    const bool takesFirst = settings.defaultQueue.empty() && !settings.queues.empty();
    return takesFirst ? settings.queues.front() : firstQueueIn(settings.defaultQueue);
}

std::string onlyOrDefaultQueue(const Settings& settings) {
    const std::string configured = defaultQueue(settings);
    return configured.empty() ? "batch" : configured;
}

Strings queueLabels(const Settings& settings) {
    return settings.queues.empty() ? Strings{onlyOrDefaultQueue(settings)} : settings.queues;
}

}  // namespace gridgate
