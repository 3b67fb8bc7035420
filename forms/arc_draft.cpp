#include "forms/arc_draft.h"

#include <filesystem>

#include "forms/directives.h"
#include "model/url.h"

namespace gridgate::forms {
namespace {

// They tune a transfer, and do not change which bytes arrive.
constexpr std::array<std::string_view, 5> kAdvisoryUrlOptions = {"cache", "threads", "blocksize", "readonly", "local"};

std::string normalName(const std::string& name) {
    return std::filesystem::path(name).lexically_normal();
}

void checkName(const std::string& name) {
    if (name.empty()) cannot("has a file without a name");
    if (split(normalName(name), "/").front() == "..")
        cannot(fmt::format("has {}, which is outside the job's folder", excerpt(name)));
}

bool isUrl(const std::string& text) {
    return !schemeOf(text).empty() && schemeOf(text) != "file" && contains(text, "://");
}

std::string pathOfUpload(const std::string& name, const std::string& source) {
    if (schemeOf(source) != "file") return source.empty() ? name : source;
    std::string_view path = std::string_view(source).substr(std::size("file:") - 1);
    for (const std::string_view host : {"//localhost/", "///"}) {
        if (path.starts_with(host)) path.remove_prefix(host.size() - 1);
    }
    if (path.starts_with("//"))
        cannot(fmt::format("has {}, which is no file on this machine; write its path", excerpt(source)));
    return percentDecoded(path);
}

}  // namespace

void ArcDraft::obey(const std::string& name, int line, const std::function<void()>& action) {
    const Origin outer = std::exchange(origin_, Origin{line, excerpt(name, 40), {name}});
    draft_.obey(Origin(origin_), action);
    origin_ = outer;
}

void ArcDraft::setVariable(const std::string& name, const std::string& value) {
    if (!variables_.insert(name).second)
        draft_.note(fmt::format("sets {} again; the last value counts", excerpt(name)));
    draft_.setNamed("Environment", name, value);
}

// Not every scheduler can limit a whole job's CPU time, so as in ARC it only stands in for a missing wall time.
void ArcDraft::setCpuTime(int64_t seconds) {
    draft_.obeyLast([&draft = draft_, seconds] {
        if (draft.has("WallTime")) return draft.note("is not enforced; the wall time is the job's limit");
        setWallTime(draft, divideRoundingUp(seconds, draft.tasks()));
    });
}

void ArcDraft::joinErrorToOutput() {
    draft_.obeyLast([&draft = draft_] {
        // Only flags set these two.
        if (draft.has("ErrorPattern")) return;
        if (draft.has("OutputPattern")) return draft.set("ErrorPattern", draft.text("OutputPattern"));
        if (!draft.has("Output")) draft.set("Output", draft.has("Error") ? draft.text("Error") : "stdout");
        if (draft.has("Error") && draft.text("Error") != draft.text("Output"))
            cannot("would leave the file for standard error empty; remove one of them");
        draft.set("Error", draft.text("Output"));
    });
}

// Every job gets the proxy that its owner has delegated, which is all that ENV/PROXY asks for.
void ArcDraft::addRuntimeEnvironment(const std::string& name, bool isOptional) {
    if (equalIgnoringCase(name, "ENV/PROXY")) return;
    if (!isOptional) cannot(fmt::format("names {}, but only ENV/PROXY is offered", excerpt(name)));
    draft_.note(fmt::format("names {}, which is not offered, so the job runs without it", excerpt(name)));
}

void ArcDraft::noteUrlOption(std::string_view option) {
    const std::string name = nameAndValue(option).first;
    if (!isAmong(name, kAdvisoryUrlOptions))
        cannot(fmt::format("has the URL option {}, which is not offered; remove it", excerpt(name, 40)));
    draft_.note(fmt::format("has the URL option {}, which has no effect here", name));
}

// ARC lets options follow the host: https://host;cache=no/path.
std::string ArcDraft::withoutOptions(const std::string& url) {
    const size_t host = url.find("://") + 3;
    const size_t path = std::min(url.find('/', host), url.size());
    const size_t user = url.rfind('@', path);
    const size_t options = url.find(';', user == std::string::npos ? host : user);
    if (options >= path) return url;
    for (const std::string_view option : split(std::string_view(url).substr(options + 1, path - options - 1), ";"))
        noteUrlOption(option);
    return url.substr(0, options) + url.substr(path);
}

void ArcDraft::addInput(const std::string& name, const std::string& source) {
    checkName(name);
    if (!inputs_.insert(normalName(name)).second) cannot(fmt::format("has {} twice; keep one", excerpt(name)));
    draft_.addInput(name, isUrl(source) ? withoutOptions(source) : "");
    if (!isUrl(source)) uploads_.push_back({normalName(name), pathOfUpload(name, source)});
}

void ArcDraft::addOutput(const std::string& name, const std::string& target) {
    checkName(name);
    if (name.starts_with('@')) cannot(fmt::format("has the list {}; name the outputs themselves", excerpt(name)));
    if (target.empty()) return;
    if (!isUrl(target))
        cannot(fmt::format("sends {} to a path; give a URL, or fetch the file afterwards", excerpt(name)));
    draft_.addOutput(name, withoutOptions(target));
}

void ArcDraft::markExecutable(const std::string& name) {
    executables_.emplace_back(origin_, normalName(name));
}

void ArcDraft::noteAsAdvice() {
    draft_.note("has no effect here");
}

// A program or a standard input with a relative path is a file of the job's, even if it is not listed as one.
std::vector<Upload> ArcDraft::finish() {
    if (!draft_.has("Executable") && draft_.problems().empty()) fail(ErrorKind::Invalid, "the job has no executable");
    for (const std::string& name : {draft_.text("Executable"), draft_.text("Input")}) {
        if (!name.empty() && !name.starts_with('/') && !inputs_.contains(normalName(name))) addInput(name, "");
    }
    for (const auto& [origin, name] : executables_) {
        const auto upload = std::ranges::find(uploads_, name, &Upload::name);
        if (upload != uploads_.end()) {
            upload->isExecutable = true;
        } else if (name != normalName(draft_.text("Executable"))) {
            const std::string why = fmt::format("has {}, which is not uploaded; have the job chmod it", excerpt(name));
            draft_.obey(origin, [&] { cannot(why); });
        }
    }
    return std::move(uploads_);
}

}  // namespace gridgate::forms
