// The routes under /v1/jobs/ID that reach a job's files.
#include "service/http/ranges.h"
#include "service/rest/message.h"

namespace gridgate::rest {
namespace {

http::Response fileResponse(const UserFile& file) {
    return {.contentType = kFileType, .file = file, .fileEnd = file.facts().size, .version = file.facts().version};
}

api::UploadRequest uploadRequestIn(const Message& message, const UploadQuery& query) {
    const http::Request& request = message.request;
    return {message.parts.at(1), query.isExecutable, parseNumber(request.header("content-length")),
            http::pieceUploadedBy(request)};
}

http::Response responseTo(api::UploadResult result) {
    if (result == api::UploadResult::Gap)
        fail(ErrorKind::UploadGap, "this piece would leave a gap; send the pieces in order, from the first");
    return {.status = result == api::UploadResult::Whole ? 201 : 202};
}

}  // namespace

// A path names a folder if it is empty, or ends in a slash.
http::Step getFile(const Message& message) {
    const std::string& id = message.parts.at(0);
    const std::string& path = message.parts.at(1);
    if (!path.empty() && !path.ends_with('/')) return fileResponse(message.api.files.open(message.call, id, path));
    return jsonResponse(message.api.files.list(message.call, id, path));
}

http::Step putFile(const Message& message, const UploadQuery& query) {
    api::Call& call = message.call;
    call.authorise(api::Operation::UploadFile);
    const std::shared_ptr<api::Upload> upload =
        message.api.files.beginUpload(call, message.parts.at(0), uploadRequestIn(message, query));
    if (!upload) return responseTo(api::UploadResult::Gap);
    return http::StreamBody{[upload](std::string_view bytes) { upload->add(bytes); },
                            [upload] { return responseTo(upload->finish()); }};
}

http::Step deleteFile(const Message& message, const NoQuery& /*query*/) {
    message.api.files.remove(message.call, message.parts.at(0), message.parts.at(1));
    return http::Response{.status = http::kNoContent};
}

http::Step getArchive(const Message& message, const ArchiveQuery& query) {
    const std::string& id = message.parts.at(0);
    const std::shared_ptr<api::Archive> archive = message.api.files.archive(message.call, id, query.folder);
    return http::Response{
        .contentType = kArchiveType,
        .headers = {fmt::format("Content-Disposition: attachment; filename=\"{}.tar\"", percentEncoded(id))},
        .pieces = [archive] { return archive->next(); }};
}

http::Step getOutput(const Message& message, Stream stream) {
    return fileResponse(message.api.files.output(message.call, message.parts.at(0), stream));
}

http::Step getScript(const Message& message) {
    const std::variant<UserFile, std::string> script = message.api.files.script(message.call, message.parts.at(0));
    if (const auto* file = std::get_if<UserFile>(&script)) return fileResponse(*file);
    return http::Response{.body = std::get<std::string>(script)};
}

}  // namespace gridgate::rest
