#include <filesystem>

#include "jsdl/namespaces.h"
#include "jsdl/sections.h"
#include "model/url.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

constexpr std::string_view kStagingProfileDraft = "http://schemas.ogf.org/hpcp/2007/01/fs";
constexpr std::string_view kUnicore = "http://www.unicore.eu/unicore/jsdl-extensions";

std::string stagedName(const Element& element) {
    const std::string text = xml::token(element);
    const std::filesystem::path path = std::filesystem::path(text).lexically_normal();
    if (path.is_absolute() || *path.begin() == "..")
        element.reject("\"{}\" leaves the job's folder; give a relative name without ..", excerpt(text));
    if (path == "." || !path.has_filename())
        element.fail(ErrorKind::Unsupported, "\"{}\" is a folder; stage each file", excerpt(text));
    return path;
}

std::string stagingUrl(const Element& element) {
    std::string url;
    for (const char c : xml::token(element)) url += c == ' ' ? "%20" : std::string(1, c);
    const std::string scheme = schemeOf(url);
    const Strings supported = {"http", "https", "ftp", "sftp", "scp", "file"};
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
    if (contains(url, "?") && !scheme.starts_with("http"))
        element.reject("has ?, but {} takes no query; write %3F", scheme);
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
    if (!remote->token.empty() && !remote->url.starts_with("http"))
        element.reject("has a BearerToken, which only http and https take");
}

void completeStaging(const Element& element, const Remote& credential, StagedFile& staged) {
    if (staged.file.text.empty()) element.reject("needs a FileName");
    staged.isUploaded = staged.source && staged.source->url.empty();
    completeRemote(element, credential, staged.source);
    completeRemote(element, credential, staged.target);
    if (staged.source && staged.source->url.ends_with('/') && !staged.source->url.starts_with("http"))
        element.child("Source")->fail(ErrorKind::Unsupported, "is a folder; stage each file");
    if (!staged.target && staged.deleteOnTermination && element.child("Target") != nullptr)
        element.child("Target")->reject("needs a URI, or DeleteOnTermination would remove the only copy");
    if (!staged.target) return;
    std::string& url = staged.target->url;
    if (url.ends_with('/') && !contains(url, "?")) url += percentEncoded(split(staged.file.text, "/").back());
    if (staged.creation == CreationFlag::append && (url.starts_with("http") || url.starts_with("scp"))) {
        element.child("CreationFlag")
            ->fail(ErrorKind::Unsupported, "is append, which {} cannot do; use overwrite", schemeOf(url));
    }
}

}  // namespace

void readStaging(xml::Reader& reader, const Element& element, JobRequest& request) {
    StagedFile& staged = request.staging.emplace_back();
    Remote credential;
    const std::vector<xml::Rule> rules = {
        {"FileName", xml::into(staged.file.text, stagedName)},
        {"FilesystemName", xml::into(staged.file.fileSystem, xml::token)},
        {"FileSystemName", xml::into(staged.file.fileSystem, xml::token)},  // as the standard's examples spell it
        {"CreationFlag", xml::into(staged.creation, xml::enumerated<CreationFlag>)},
        {"DeleteOnTermination", xml::into(staged.deleteOnTermination, xml::boolean)},
        {.name = "Source", .read = reader.into(staged.source, readRemote), .emptyMatters = true},
        {"Target", reader.into(staged.target, readRemote)},
    };
    reader.readChildren(element, {{{kJsdl}, rules}, credentialRules(reader, credential)});
    reader.ifFaultless([&] { completeStaging(element, credential, staged); });
}

}  // namespace gridgate::jsdl
