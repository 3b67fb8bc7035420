// The routes at /jobs/ID/session, which is the work folder of the job's latest run.
#include <fmt/chrono.h>

#include "service/arc/message.h"
#include "service/http/ranges.h"

namespace gridgate::arc {
namespace {

struct Place {
    std::string id;    // as the caller knows the job
    std::string run;   // the activity
    std::string path;  // with no slash at either end
};

// arcget asks for "results//a.txt".
Place placeIn(const Message& message, api::Operation operation) {
    const std::string& id = message.parts.at(0);
    Strings steps;
    for (const std::string_view step : split(message.parts.size() > 1 ? std::string_view(message.parts[1]) : "", "/")) {
        if (!step.empty()) steps.emplace_back(step);
    }
    return {id, message.api.runs.latest(message.call.authorise(operation), id), join(steps, "/")};
}

std::string below(const std::string& folder, const std::string& name) {
    return folder.empty() ? name : folder + "/" + name;
}

// arcget and DIRAC fetch all that is listed, because ARC has deleted the inputs by then. Here they stay for a restart,
// and are left out of the listing instead, unless the job has named them as outputs too.
std::set<std::string> spentInputsOf(const api::RunDetails& run) {
    std::set<std::string> names;
    if (!run.job.outcome || run.request.arc.original.empty()) return names;
    for (const StagedFile& staged : run.request.staging) {
        const std::string& name = staged.file.text;
        const auto covers = [&](const std::string& output) {
            return output == "." || (name + "/").starts_with(output.ends_with('/') ? output : output + "/");
        };
        if (staged.isInput() && std::ranges::none_of(run.request.arc.outputs, covers)) names.insert(name);
    }
    return names;
}

std::vector<FileEntry> entriesIn(const Message& message, const Place& place) {
    std::vector<FileEntry> entries = message.api.files.list(message.call, place.run, place.path).files;
    const std::set<std::string> spent = spentInputsOf(message.api.runs.describe(message.call, place.id));
    std::erase_if(entries, [&](const FileEntry& each) {
        return each.type == FileType::other || spent.contains(below(place.path, each.name));
    });
    return entries;
}

// It comes from the listing of its folder, which is all that tells when it was modified.
FileEntry entryAt(const Message& message, const Place& place) {
    if (place.path.empty()) {
        const JobInfo job = message.api.runs.describe(message.call, place.id).job;
        return {
            .name = place.id, .type = FileType::folder, .modified = job.endTime.value_or(job.submissionTime.value())};
    }
    const Path path = place.path;
    for (FileEntry& each : message.api.files.list(message.call, place.run, path.parent_path()).files) {
        if (each.name == path.filename() && each.type != FileType::other) return std::move(each);
    }
    fail(ErrorKind::NotFound, "the job's folder has no file {}", excerpt(place.path, 200));
}

// The href is not percent-encoded. ARC's client takes it for the file's name as it stands, and encodes that itself.
Json propertiesOf(const FileEntry& entry, const std::string& path) {
    const bool isFolder = entry.type == FileType::folder;
    Json properties = {{"displayname", entry.name}, {"resourcetype", isFolder ? Json{{"collection", ""}} : Json("")}};
    if (!isFolder) properties["getcontentlength"] = std::to_string(entry.size.count);
    properties["getlastmodified"] =
        fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(entry.modified.time_since_epoch().count()));
    return {{"href", path + (isFolder ? "/" : "")},
            {"propstat", {{"prop", std::move(properties)}, {"status", "HTTP/1.1 200 OK"}}}};
}

}  // namespace

http::Step getFile(const Message& message) {
    const Place place = placeIn(message, api::Operation::ReadFile);
    if (const std::optional<UserFile> file = message.api.files.openUnlessFolder(message.call, place.run, place.path)) {
        return http::Response{.contentType = "application/octet-stream",
                              .file = file,
                              .fileEnd = file->facts().size,
                              .version = file->facts().version};
    }
    // DIRAC would take a lone name letter by letter, so both are always arrays.
    Json listing = {{"file", Json::array()}, {"dir", Json::array()}};
    for (const FileEntry& each : entriesIn(message, place)) {
        if (each.type == FileType::folder) listing["dir"].push_back(each.name);
        if (each.type == FileType::file)
            listing["file"].push_back({{kAttributes, {{"size", std::to_string(each.size.count)}}}, {kText, each.name}});
    }
    return message.reply("list", listing);
}

// pyarcrest takes no other status than 200.
http::Step putFile(const Message& message) {
    const Place place = placeIn(message, api::Operation::UploadFile);
    const http::Request& request = message.request;
    const auto failOnGap = [] { fail(ErrorKind::UploadGap, "this piece would leave a gap; send the pieces in order"); };
    const std::shared_ptr<api::Upload> upload = message.api.files.beginUpload(
        message.call, place.run,
        {place.path, false, parseNumber(request.header("content-length")), http::pieceUploadedBy(request)});
    if (!upload) failOnGap();
    return http::StreamBody{[upload](std::string_view bytes) { upload->add(bytes); },
                            [upload, failOnGap] {
                                if (upload->finish() == api::UploadResult::Gap) failOnGap();
                                return http::Response{};
                            }};
}

http::Step deleteFile(const Message& message) {
    const Place place = placeIn(message, api::Operation::DeleteFile);
    message.api.files.remove(message.call, place.run, place.path);
    return http::Response{};
}

// It gives the same few properties whichever are asked for, and goes down one level at most.
http::Step findProperties(const Message& message) {
    return message.withBody(api::Operation::ReadFile, [&message](const std::string& /*body*/) {
        const Place place = placeIn(message, api::Operation::ReadFile);
        std::string path = fmt::format("/arex/rest/{}/jobs/{}/session", message.version, place.id);
        if (!place.path.empty()) path += "/" + place.path;
        const FileEntry itself = entryAt(message, place);
        Json responses = Json::array({propertiesOf(itself, path)});
        if (itself.type == FileType::folder && message.request.header("depth") != "0") {
            for (const FileEntry& each : entriesIn(message, place))
                responses.push_back(propertiesOf(each, below(path, each.name)));
        }
        return http::Response{
            207, kXmlType,
            xmlTextOf("multistatus", {{kAttributes, {{"xmlns", "DAV:"}}}, {"response", std::move(responses)}})};
    });
}

}  // namespace gridgate::arc
