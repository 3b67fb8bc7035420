// The commands that bring a job's files back.
#include <fcntl.h>
#include <unistd.h>

#include "client/commands.h"
#include "client/terminal.h"
#include "model/json.h"
#include "model/sweep_id.h"
#include "protocol/activity.h"
#include "system/confined.h"

namespace gridgate::client {
namespace {

namespace fs = std::filesystem;

// Prints what has been added to the file, or all of it if it has been started again.
void printMore(Service& service, const std::string& route, int64_t& printed) {
    const auto print = [&](std::string_view bytes) {
        writeTo(stdout)(bytes);
        printed += std::ssize(bytes);
    };
    if (service.download(route, print, printed)) return;
    note("gridgate: the file has become shorter; following it from its start");
    service.download(route, print, printed = 0);
}

void follow(Service& service, const std::string& id, const std::string& route) {
    int64_t printed = 0;
    for (Seconds pause(0);; pause = Seconds(1)) {
        const ActivityAnswer answer = service.waitFor({id}, pause).at(0);
        if (answer.error) throw Error(*answer.error);
        try {
            printMore(service, route, printed);
        } catch (const Error& error) {
            const bool mayPass = error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::Unavailable;
            if (answer.isSettled() || !mayPass) throw;
        }
        if (std::fflush(stdout) != 0) failOnFile("write", "the output");
        if (!answer.isSettled()) continue;
        if (answer.status.outcome != Outcome::Succeeded) note("gridgate: " + answer.state());
        return;
    }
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

// False if something could not be fetched.
bool fetchFolder(Service& service, const std::string& route, const fs::path& folder) {
    std::string listing;
    service.download(route, [&](std::string_view bytes) { listing += bytes; });
    fs::create_directories(folder);
    bool isWhole = true;
    for (const FileEntry& entry : fromJson<FolderListing>(Json::parse(listing)).files) {
        const std::string name = percentDecoded(entry.href);
        if (name.empty() || name == "." || name == ".." || contains(name, "/"))
            fail(ErrorKind::Invalid, "the service lists a file named \"{}\"", excerpt(name));
        try {
            if (entry.type == FileType::file) fetchFile(service, route + percentEncoded(name), entry, folder / name);
            if (entry.type == FileType::folder)
                isWhole &= fetchFolder(service, route + percentEncoded(name) + "/", folder / name);
            if (entry.type == FileType::other)
                note(fmt::format("gridgate: passed over {}, which is neither a file nor a folder",
                                 (folder / name).native()));
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            report(error);
            isWhole = false;
        }
    }
    return isWhole;
}

void noteIfUnfinished(Service& service, const std::string& id) {
    const ActivityAnswer answer = service.statuses({id}).at(0);
    if (!answer.isSettled()) note("gridgate: the job has not ended; " + answer.state());
}

}  // namespace

int output(const ServiceAddress& address, const OutputOptions& options) {
    Service service(address);
    const std::string id = protocol::activityId(options.id);
    const std::string route =
        options.file.empty() ? streamRoute(id, options.standardError) : fileRoute(id, percentEncoded(options.file));
    if (options.follow) return follow(service, id, route), 0;
    service.download(route, writeTo(stdout));
    noteIfUnfinished(service, id);
    return 0;
}

int fetchFiles(const ServiceAddress& address, const std::string& activity, const std::string& folder) {
    Service service(address);
    const std::string id = protocol::activityId(activity);
    noteIfUnfinished(service, id);
    const std::vector<ActivityAnswer> members = service.membersOf(id);
    bool isWhole = !members.empty() || fetchFolder(service, fileRoute(id, ""), folder);
    for (const ActivityAnswer& member : members)
        isWhole &= fetchFolder(service, fileRoute(member.id, ""),
                               fs::path(folder) / std::to_string(MemberId::parse(member.id).value().number));
    return isWhole ? 0 : 1;
}

}  // namespace gridgate::client
