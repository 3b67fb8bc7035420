// The commands that bring a job's files back.
#include <fcntl.h>
#include <unistd.h>

#include "client/commands.h"
#include "client/following.h"
#include "client/names.h"
#include "client/table.h"
#include "client/terminal.h"
#include "model/json.h"
#include "model/path_patterns.h"
#include "model/sweep_id.h"
#include "system/confined.h"

namespace gridgate::client {
namespace {

namespace fs = std::filesystem;

std::vector<FileEntry> entriesAt(Service& service, const std::string& route) {
    std::string listing;
    service.download(route, [&](std::string_view bytes) { listing += bytes; });
    return fromJson<FolderListing>(Json::parse(listing)).files;
}

// The file that is there stays until the new one is whole.
void fetchFile(Service& service, const std::string& route, const FileEntry& entry, const fs::path& path) {
    const fs::path draft = path.parent_path() / fmt::format(".gridgate-fetch-{}", ::getpid());
    const Descriptor file(
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry.isExecutable ? 0777 : 0666));
    if (!file) failOnFile("write", path);
    try {
        ProgressBar progress(path, entry.size.count);
        int64_t received = 0;
        service.download(route, [&](std::string_view bytes) {
            file.write(bytes, path.native());
            progress.show(received += std::ssize(bytes));
        });
        if (::rename(draft.c_str(), path.c_str()) != 0) failOnFile("write", path);
    } catch (const Error&) {
        ::unlink(draft.c_str());
        throw;
    }
}

// Fetches into one folder here what its patterns choose of a job's files.
class Fetcher {
public:
    Fetcher(Service& service, const Strings& patterns)
        : service_(service), unmatched_(patterns.begin(), patterns.end()) {
        for (const std::string& pattern : patterns) {
            Choice& choice = choices_.emplace_back(Choice{pattern});
            for (const fs::path& name : fs::path(pattern).lexically_normal()) {
                if (!name.empty() && name != ".") choice.names.push_back(name);
            }
        }
        if (patterns.empty()) choices_.emplace_back();
    }

    void fetch(const std::string& id, const fs::path& folder) { fetchFolder(fileRoute(id, ""), folder, choices_); }

    // Gives the exit status.
    int finish() const {
        for (const std::string& pattern : unmatched_)
            note(fmt::format("gridgate: the job has no file {}; gridgate ls lists them", pattern));
        return isWhole_ && unmatched_.empty() ? 0 : 1;
    }

private:
    struct Choice {
        std::string pattern{};
        Strings names{};  // that are left to match; with none, all is taken
    };

    // Whether a choice takes all that is at and below the place that it has reached.
    bool takesAll(const std::vector<Choice>& choices) {
        for (const Choice& choice : choices) {
            if (choice.names.empty()) unmatched_.erase(choice.pattern);
        }
        return std::ranges::any_of(choices, [](const Choice& each) { return each.names.empty(); });
    }

    static std::vector<Choice> below(std::vector<Choice> choices, const std::string& name) {
        std::erase_if(choices, [&](const Choice& each) {
            return !each.names.empty() && !matchesWildcards(name, each.names.front());
        });
        for (Choice& choice : choices) {
            if (!choice.names.empty()) choice.names.erase(choice.names.begin());
        }
        return choices;
    }

    void fetchFolder(const std::string& route, const fs::path& folder, const std::vector<Choice>& choices) {
        const std::vector<FileEntry> entries = entriesAt(service_, route);
        if (takesAll(choices)) fs::create_directories(folder);
        for (const FileEntry& entry : entries) {
            const std::string name = percentDecoded(entry.href);
            if (name.empty() || name == "." || name == ".." || contains(name, "/"))
                fail(ErrorKind::Invalid, "the service lists a file named \"{}\"", excerpt(name));
            try {
                fetchEntry(route + percentEncoded(name), entry, folder / name, below(choices, name));
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Unavailable) throw;
                report(error);
                isWhole_ = false;
            }
        }
    }

    void fetchEntry(const std::string& route, const FileEntry& entry, const fs::path& path,
                    const std::vector<Choice>& choices) {
        if (entry.type == FileType::folder && !choices.empty()) return fetchFolder(route + "/", path, choices);
        if (!takesAll(choices)) return;
        if (entry.type == FileType::other)
            return note(fmt::format("gridgate: passed over {}, which is neither a file nor a folder", path.native()));
        fs::create_directories(path.parent_path());
        fetchFile(service_, route, entry, path);
    }

    Service& service_;
    std::vector<Choice> choices_;
    std::set<std::string> unmatched_;
    bool isWhole_ = true;
};

void noteIfUnfinished(Service& service, const std::string& id) {
    const ActivityAnswer answer = service.statuses({id}).at(0);
    if (!answer.isSettled()) note("gridgate: the job has not ended; " + answer.state());
}

}  // namespace

int output(const ServiceAddress& address, const OutputOptions& options) {
    Service service(address);
    const std::string id = activityFor(service, options.id);
    const std::string route =
        options.file.empty() ? streamRoute(id, options.standardError) : fileRoute(id, percentEncoded(options.file));
    if (options.follow) return followFile(service, id, route), 0;
    service.download(route, writeTo(stdout));
    noteIfUnfinished(service, id);
    return 0;
}

int fetchFiles(const ServiceAddress& address, const std::string& activity, const std::string& folder,
               const Strings& paths) {
    Service service(address);
    const std::string id = activityFor(service, activity);
    noteIfUnfinished(service, id);
    const std::vector<ActivityAnswer> members = service.membersOf(id);
    Fetcher fetcher(service, paths);
    if (members.empty()) fetcher.fetch(id, folder);
    for (const ActivityAnswer& member : members)
        fetcher.fetch(member.id, fs::path(folder) / std::to_string(MemberId::parse(member.id).value().number));
    return fetcher.finish();
}

int listFiles(const ServiceAddress& address, const std::string& activity, const std::string& folder, bool isLong) {
    Service service(address);
    const std::string id = activityFor(service, activity);
    const std::string path = (fs::path(folder) / "").lexically_normal();
    const std::vector<FileEntry> entries = entriesAt(service, fileRoute(id, path == "./" ? "" : percentEncoded(path)));
    Rows rows = {{"SIZE", "MODIFIED", "NAME"}};
    for (const FileEntry& entry : entries) {
        const std::string name = oneLine(entry.name) + (entry.type == FileType::folder ? "/" : "");
        rows.push_back({entry.type == FileType::file ? readable(entry.size) : "", localTime(entry.modified), name});
        if (!isLong) fmt::print("{}\n", name);
    }
    if (isLong) fmt::print("{}", alignedTable(rows));
    if (const std::vector<JobInfo> jobs = service.list<JobInfo>({.names = {id}}).records;
        !jobs.empty() && jobs.front().isSweep())
        note(fmt::format("gridgate: this is a sweep's own folder; each member, {}_NUMBER, has another", id));
    return 0;
}

}  // namespace gridgate::client
