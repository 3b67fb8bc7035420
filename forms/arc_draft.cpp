#include "forms/arc_draft.h"

#include <filesystem>

#include "forms/directives.h"
#include "forms/form.h"
#include "model/url.h"

namespace gridgate::forms {
namespace {

constexpr int64_t kMostInJob = 20'000;
constexpr size_t kMostEnvironments = 100;

std::string normalName(const std::string& name) {
    return std::filesystem::path(name).lexically_normal();
}

// In a list of files, ARC takes the job's folder for the root.
std::string nameInFolder(const std::string& name) {
    if (name.empty()) cannot("has a file without a name");
    const std::string normal = normalName(std::filesystem::path(carried(name)).relative_path());
    if (split(normal, "/").front() == "..")
        cannot(fmt::format("has {}, which is outside the job's folder", excerpt(name)));
    return normal.empty() ? "." : normal;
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

void ArcDraft::countValue() {
    if (++values_ > kMostInJob)
        cannot(fmt::format("brings the job to over {} arguments, variables and files", kMostInJob));
}

void ArcDraft::addArgument(const std::string& argument) {
    countValue();
    draft_.add("Argument", argument);
}

void ArcDraft::setVariable(const std::string& name, const std::string& value) {
    countValue();
    if (variables_.insert(name).second) return draft_.addNamed("Environment", name, value);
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

// A broker can fetch only what is in the job's folder.
void ArcDraft::setStream(const std::string& element, const std::string& name) {
    if (author_ == Author::Broker && !name.empty() && !name.starts_with('/')) nameInFolder(name);
    textInto(element)(draft_, name);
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

void ArcDraft::addRuntimeEnvironment(const WantedEnvironment& wanted) {
    if (wanted.name.empty()) cannot("has no name");
    if (draft_.ignores(wanted.name))
        return draft_.note(fmt::format("names {}, which is ignored", excerpt(wanted.name)));
    if (isAmong(wanted, environments_)) return;
    if (environments_.size() == kMostEnvironments) cannot(fmt::format("is given over {} times", kMostEnvironments));
    environments_.push_back(wanted);

    xml::Element element = newElement("gg:RuntimeEnvironment");
    element.attributes = {{"", "name", "name", carried(wanted.name)}};
    if (!wanted.comparison.empty()) element.attributes.push_back({"", "comparison", "comparison", wanted.comparison});
    if (wanted.isOptional) element.attributes.push_back({"", "optional", "optional", "true"});
    for (const std::string& option : wanted.options)
        element.children.push_back(newElement("gg:Option", carried(option)));
    draft_.addExtension(std::move(element));
}

// ARC's client repeats the job's delegation in each source and target.
void ArcDraft::setDelegation(const std::string& id) {
    if (author_ == Author::User) return noteAsAdvice();
    if (id.empty() || id == delegation_) return;
    if (!delegation_.empty()) cannot("names a second delegation; a job has only one");
    draft_.set("Delegation", delegation_ = id);
}

void ArcDraft::setRestarts(const std::string& count) {
    if (author_ == Author::User) return noteAsAdvice();
    details_.restarts = countIn(count, 0);
}

void ArcDraft::setLogFolder(const std::string& name) {
    if (author_ == Author::User) return noteAsAdvice();
    details_.logFolder = carried(name);
}

void ArcDraft::noteUrlOption(std::string_view option) {
    const std::string name = nameAndValue(option).first;
    if (!isAdvisoryArcOption(name) && !draft_.ignores(name))
        cannot(fmt::format("has the URL option {}, which is not offered; remove it", excerpt(name, 40)));
    draft_.note(fmt::format("has the URL option {}, which has no effect here", name));
}

std::string ArcDraft::withoutOptions(std::string url) {
    for (const std::string& option : takeArcOptions(url)) noteUrlOption(option);
    return carried(url);
}

void ArcDraft::addInput(const std::string& name, const std::string& source) {
    countValue();
    const std::string file = nameInFolder(name);
    if (const auto [earlier, isNew] = sources_.emplace(file, source); !isNew) {
        if (earlier->second != source) cannot(fmt::format("has {} twice; keep one", excerpt(name)));
        return;
    }
    inputs_.push_back({file, isUrl(source) ? withoutOptions(source) : ""});
    if (isUrl(source)) return;
    if (author_ == Author::User) uploads_.push_back({file, pathOfUpload(name, source)});
    if (author_ == Author::Broker && !source.empty() && source.find_first_not_of("0123456789.") == std::string::npos)
        draft_.note("gives the size and checksum of an upload, which are not checked");
}

void ArcDraft::addOutput(const std::string& name, const std::string& target) {
    countValue();
    const bool isList = name.starts_with('@');
    const std::string file = nameInFolder(name.substr(isList ? 1 : 0));
    if (!outputs_.emplace(name, target).second) return;
    details_.outputs.push_back(file);
    if (isList && !target.empty())
        cannot(fmt::format("gives the list {} a target; put URLs in the list", excerpt(name)));
    if (isList) draft_.addStaging(file, "", "", "gg:ListsOutputs");
    if (target.empty()) return;
    if (!isUrl(target))
        cannot(fmt::format("sends {} to a path; give a URL, or fetch the file afterwards", excerpt(name)));
    draft_.addStaging(file, "Target", withoutOptions(target));
}

void ArcDraft::markExecutable(const std::string& name) {
    countValue();
    executables_.emplace(nameInFolder(name), origin_);
}

void ArcDraft::noteAsAdvice() {
    draft_.note("has no effect here");
}

// In a user's file, a program or a standard input with a relative path is a file of the job's, even if it is not listed
// as one. A broker has listed all that it will upload.
std::vector<Upload> ArcDraft::finish() {
    if (!draft_.has("Executable") && draft_.problems().empty()) fail(ErrorKind::Invalid, "the job has no executable");
    for (const std::string& name : {draft_.text("Executable"), draft_.text("Input")}) {
        if (author_ == Author::User && !name.empty() && !name.starts_with('/') && !sources_.contains(normalName(name)))
            addInput(name, "");
    }
    if (draft_.has("Tasks") && draft_.number("TasksPerHost") > draft_.tasks())
        draft_.noteAt(0, fmt::format("the job gets {} in all, although it allows more on each host",
                                     counted(draft_.tasks(), "CPU")));
    for (const auto& [name, url] : inputs_)
        draft_.addStaging(name, "Source", url, executables_.erase(name) > 0 ? "gg:MakeExecutable" : "");
    if (const std::string program = draft_.text("Executable"); !program.empty())
        executables_.erase(normalName(std::filesystem::path(program).relative_path()));
    for (const auto& [name, origin] : executables_) {
        const std::string why = fmt::format("has {}, which is no input; have the job chmod it", excerpt(name));
        draft_.obey(origin, [&] { cannot(why); });
    }
    return std::move(uploads_);
}

}  // namespace gridgate::forms
