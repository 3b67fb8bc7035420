#include <filesystem>

#include "jsdl/job_references.h"
#include "jsdl/namespaces.h"
#include "jsdl/sections.h"
#include "model/path_patterns.h"
#include "model/url.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

constexpr std::string_view kStagingProfileDraft = "http://schemas.ogf.org/hpcp/2007/01/fs";
constexpr std::string_view kUnicore = "http://www.unicore.eu/unicore/jsdl-extensions";

// Without a slash at its end. The folder itself is ".".
std::string pathInFolder(const Element& element, const std::string& text) {
    const std::filesystem::path path = (std::filesystem::path(".") / text).lexically_normal();
    if (path.is_absolute() || *path.begin() == "..")
        element.reject("\"{}\" leaves the job's folder; give a relative name without ..", excerpt(text));
    return path.has_filename() ? path : path.parent_path();
}

void readStagedName(const Element& element, StagedFile& staged) {
    staged.file.text = pathInFolder(element, xml::token(element));
    staged.isFolder =
        staged.file.text == "." || !std::filesystem::path(xml::token(element)).lexically_normal().has_filename();
}

std::string stagingUrl(const Element& element) {
    std::string url;
    for (const char c : xml::token(element)) url += c == ' ' ? "%20" : std::string(1, c);
    if (url.starts_with(kJobScheme)) return url;
    const std::string scheme = schemeOf(url);
    const Strings supported = {"http", "https", "dav", "davs", "ftp", "sftp", "scp", "file"};
    if (!scheme.empty() && !isAmong(scheme, supported)) {
        element.fail(ErrorKind::Unsupported, "has the unsupported scheme {}; use {}{}", excerpt(scheme),
                     join(supported, ", "), suggestion(scheme, supported));
    }
    const std::string rest = url.substr(scheme.empty() ? 0 : scheme.size() + 1);
    const bool isAbsolute = rest.starts_with("///") || rest.starts_with("//localhost/") ||
                            (rest.starts_with('/') && !rest.starts_with("//"));
    if (scheme.empty() || (scheme == "file" && !isAbsolute)) {
        element.fail(ErrorKind::Unsupported,
                     "\"{}\" has no supported scheme, or is a file on your own machine; give a full URL, or use "
                     "gridgate submit --input and gridgate fetch",
                     showable(url));
    }
    if (scheme != "file" && (!rest.starts_with("//") || rest.starts_with("///")))
        element.reject("needs a host after {}://", scheme);
    // What follows would be dropped, and another file be meant.
    if (contains(url, "#"))
        element.reject("has #; write %23 if it is part of a name, or else remove it and what follows");
    if (contains(url, "?") && !isWebScheme(scheme)) element.reject("has ?, but {} takes no query; write %3F", scheme);
    return scheme + ":" + rest;
}

xml::Vocabulary credentialRules(xml::Reader& reader, Remote& remote) {
    const auto password = [&remote](const Element& element) {
        if (element.attribute("Type").ends_with("Digest"))
            element.fail(ErrorKind::Unsupported, "is a digest; give it as PasswordText");
        remote.password = xml::exactText(element);
    };
    const auto usernameToken = [&, password](const Element& element) {
        reader.readChildren(element, {{{kSecurity},
                                       {{"Username", xml::into(remote.user, xml::token)},
                                        {.name = "Password", .read = password, .attributes = {"Type"}}}}});
        if (remote.user.empty()) element.reject("needs a Username");
    };
    const auto bearer = [&remote](const Element& element) {
        remote.token = xml::token(element);
        if (!madeOf(remote.token, "-._~+/="))
            element.reject("needs a token as its text; the caller's own is never passed on");
    };
    const auto credential = [&reader, usernameToken, bearer](const Element& element) {
        reader.readChildren(element, {{{kSecurity}, {{"UsernameToken", usernameToken}}},
                                      {{kUnicore, kExtensions, element.uri},
                                       {{.name = "BearerToken", .read = bearer, .emptyMatters = true}}}});
    };
    return {{kStagingProfile, kStagingProfileDraft}, {{"Credential", credential}}};
}

Remote readRemote(xml::Reader& reader, const Element& element) {
    Remote remote;
    if (element.children.empty() && !trim(element.text).empty()) return {.url = stagingUrl(element)};
    reader.readChildren(element,
                        {{{kJsdl}, {{"URI", xml::into(remote.url, stagingUrl)}}}, credentialRules(reader, remote)});
    return remote;
}

void completeRemote(const Element& element, const Remote& credential, std::optional<Remote>& remote) {
    if (remote && remote->url.empty()) remote.reset();
    if (!remote) return;
    if (remote->user.empty() && remote->token.empty())
        remote = {remote->url, credential.user, credential.password, credential.token};
    if (!remote->token.empty() && !isWebScheme(schemeOf(remote->url)))
        element.reject("has a BearerToken, which only http and https take");
}

void takeEarlierFile(const Element& source, StagedFile& staged) {
    const std::string rest = std::exchange(staged.source, std::nullopt)->url.substr(kJobScheme.size());
    const size_t slash = std::min(rest.find('/'), rest.size());
    if (slash == 0) source.reject("needs an activity's id after {}", kJobScheme);
    const std::string path = pathInFolder(source, percentDecoded(rest.substr(std::min(slash + 1, rest.size()))));
    staged.earlier = {rest.substr(0, slash), path == "." ? "" : path};
    if (staged.creation == CreationFlag::append)
        source.fail(ErrorKind::Unsupported, "is another job's file, which cannot be appended; use overwrite");
}

void checkFolderCanCome(const Element& source, const StagedFile& staged) {
    if (staged.isUploaded && staged.isFolder)
        source.fail(ErrorKind::Unsupported,
                    "has no URI, but a folder cannot be awaited; upload an archive, and Unpack it");
    const std::string scheme = staged.source ? schemeOf(staged.source->url) : "";
    const bool namesFolder = staged.isFolder || (scheme == "scp" && staged.source->url.ends_with('/'));
    if (namesFolder && (scheme == "scp" || isWebScheme(scheme)))
        source.fail(ErrorKind::Unsupported, "is for a folder, which {} cannot list; fetch an archive, and Unpack it",
                    scheme);
}

void completeStaging(const Element& element, const Remote& credential, StagedFile& staged) {
    if (staged.file.text.empty()) element.reject("needs a FileName");
    staged.isUploaded = staged.source && staged.source->url.empty();
    if (staged.source && staged.source->url.starts_with(kJobScheme)) takeEarlierFile(*element.child("Source"), staged);
    if (staged.target && staged.target->url.starts_with(kJobScheme))
        element.child("Target")->fail(ErrorKind::Unsupported,
                                      "is another job's folder; make this job's file a Source of that job");
    completeRemote(element, credential, staged.source);
    completeRemote(element, credential, staged.target);
    if (staged.isInput()) checkFolderCanCome(*element.child("Source"), staged);
    if (staged.unpacks && (!staged.isInput() || staged.isFolder))
        element.child("Unpack")->reject("is only for one file that has a Source");
    if (staged.makesExecutable && (!staged.isInput() || staged.isFolder))
        element.child("MakeExecutable")->reject("is only for one file that has a Source");
    if (staged.listsOutputs && (staged.target || staged.isFolder || staged.deleteOnTermination))
        element.child("ListsOutputs")->reject("is only for one file that has no Target, and is not deleted");
    if (!staged.target && staged.deleteOnTermination && element.child("Target") != nullptr)
        element.child("Target")->reject("needs a URI, or DeleteOnTermination would remove the only copy");
    if (!staged.target) return;
    std::string& url = staged.target->url;
    const bool hasOwnName = staged.file.text != "." && !hasWildcard(staged.file.text);
    if (url.ends_with('/') && !contains(url, "?") && hasOwnName)
        url += percentEncoded(split(staged.file.text, "/").back());
    if (staged.creation == CreationFlag::append && (isWebScheme(schemeOf(url)) || url.starts_with("scp"))) {
        element.child("CreationFlag")
            ->fail(ErrorKind::Unsupported, "is append, which {} cannot do; use overwrite", schemeOf(url));
    }
}

}  // namespace

void readStaging(xml::Reader& reader, const Element& element, JobRequest& request) {
    StagedFile& staged = request.staging.emplace_back();
    Remote credential;
    const std::vector<xml::Rule> rules = {
        {"FileName", [&](const Element& inner) { readStagedName(inner, staged); }},
        {"FilesystemName", xml::into(staged.file.fileSystem, xml::token)},
        {"FileSystemName", xml::into(staged.file.fileSystem, xml::token)},  // as the standard's examples spell it
        {"CreationFlag", xml::into(staged.creation, xml::enumerated<CreationFlag>)},
        {"DeleteOnTermination", xml::into(staged.deleteOnTermination, xml::boolean)},
        {.name = "Source", .read = reader.into(staged.source, readRemote), .emptyMatters = true},
        {"Target", reader.into(staged.target, readRemote)},
    };
    const xml::Vocabulary own = {{kExtensions},
                                 {{"Unpack", xml::into(staged.unpacks, xml::boolean)},
                                  {"MakeExecutable", xml::into(staged.makesExecutable, xml::boolean)},
                                  {"ListsOutputs", xml::into(staged.listsOutputs, xml::boolean)}}};
    reader.readChildren(element, {{{kJsdl}, rules}, credentialRules(reader, credential), own});
    reader.ifFaultless([&] { completeStaging(element, credential, staged); });
}

void applySubstitutions(const Element& description, JobRequest& request) {
    for (const Element& element : description.children) {
        if (!element.is(kExtensions, "Substitution")) continue;
        const std::string name = pathInFolder(element, element.attribute("file"));
        const std::string token = element.attribute("token");
        const auto input = std::ranges::find_if(request.staging, [&](const StagedFile& each) {
            return each.isInput() && each.file == Word{name} && each.creation == CreationFlag::overwrite;
        });
        // It is the document's own element that the caller has written, so the message names that.
        const auto reject = [&](std::string_view why) {
            throw Error(ErrorKind::Invalid, Problem{fmt::format("FileSweep {}", why), "FileSweep", element.line});
        };
        if (input == request.staging.end())
            reject(fmt::format("has the TemplateFile {}, but no DataStaging brings that to the job's folder",
                               excerpt(name)));
        if (token.empty()) reject("has an empty FileToken");
        if (!input->tokens.emplace(token, element.text).second)
            reject(fmt::format("assigns {} in {} twice; keep one", excerpt(token), excerpt(name)));
    }
}

}  // namespace gridgate::jsdl
