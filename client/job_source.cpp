#include "client/job_source.h"

#include <unistd.h>

#include "client/document_files.h"
#include "client/terminal.h"
#include "forms/batch_script.h"
#include "jsdl/namespaces.h"
#include "jsdl/sweep.h"
#include "system/descriptor.h"
#include "xml/parser.h"

namespace gridgate::client {
namespace {

std::optional<std::string> ownVariable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

xml::Element parseDocument(const std::string& bytes) {
    try {
        return xml::parse(bytes, {.nesting = 1000});
    } catch (const Error& error) {
        std::vector<Problem> problems = error.problems();
        if (!contains(bytes.substr(0, 100), "<") && !trim(bytes).empty())
            problems.front().message += "; if it is a script, start it with #!/bin/bash";
        throw Error(error.kind(), problems);
    }
}

// A sweep would in turn replace what a flag has put there.
void checkFlagsAreNotSwept(const xml::Element& definition, const JobFlags& flags) {
    std::optional<jsdl::Sweep> sweep;
    try {
        if (definition.child("Sweep") != nullptr) sweep.emplace(definition, Strings{});
    } catch (const Error&) {
        return;  // the service says what is wrong, under its own settings
    }
    if (!sweep) return;
    for (const int64_t number : {sweep->numbers().first(), sweep->numbers().last()}) {
        const xml::Element member = sweep->member(number);
        forms::JobDraft flagged(forms::JobEditor(member), {.variable = ownVariable});
        applyFlags(flagged, flags, false);
        const std::function<void(const xml::Element&, const xml::Element&)> compare = [&](const auto& left,
                                                                                          const auto& right) {
            for (size_t i = 0; i < std::min(left.children.size(), right.children.size()); ++i) {
                const xml::Element& swept = left.children[i];
                if (swept.name != right.children[i].name) return;
                if (swept.children.empty() && swept.text != right.children[i].text)
                    fail(ErrorKind::Invalid, "the sweep assigns {}, and so does a flag; keep one",
                         swept.name == "Exact" ? left.name : swept.name);
                compare(swept, right.children[i]);
            }
        };
        compare(member, flagged.document());
    }
}

// Whether it is about the job, and not about the service or the caller.
bool isAboutTheJob(const Error& error) {
    return error.kind() == ErrorKind::Invalid || error.kind() == ErrorKind::Unsupported ||
           error.kind() == ErrorKind::TooLarge;
}

}  // namespace

bool hasDirectives(std::string_view bytes) {
    return forms::isScript(bytes) || forms::isArcJob(bytes);
}

JobSource::JobSource(std::string file, std::string bytes, const JobOptions& options)
    : file_(std::move(file)),
      bytes_(std::move(bytes)),
      options_(options),
      kind_(forms::isArcJob(bytes_)   ? Kind::Arc
            : forms::isScript(bytes_) ? Kind::Script
                                      : Kind::Jsdl) {
    aboutFile(file_, [&] {
        if (kind_ != Kind::Script && !file_.empty() && !options.command.empty())
            fail(ErrorKind::Invalid, "give JSDL files, or a command after --; only a script takes arguments");
        forms::ArcJob job = drafted({});
        draft_ = std::move(job.draft);
        uploads_ = std::move(job.uploads);
        checkFlagsAreNotSwept(definition(), options.flags);
    });
    if (isJsdl() && !draft_->problems().empty()) throw Error(ErrorKind::Invalid, draft_->problems());
}

forms::ArcJob JobSource::drafted(std::vector<forms::Origin> skipped) const {
    forms::DraftTerms terms{options_.ignored, std::move(skipped), ownVariable};
    forms::ArcJob job;
    std::unique_ptr<forms::JobDraft>& draft = job.draft;
    if (kind_ == Kind::Script) {
        const std::string name = file_ == "-" ? "script" : std::filesystem::path(file_).filename();
        draft = forms::readBatchScript(bytes_, name, parseName<ScriptDialect>(options_.dialect), std::move(terms));
        for (const std::string& argument : options_.command) draft->add("Argument", argument);
    } else if (kind_ == Kind::Arc) {
        job = forms::readArcJob(bytes_, std::move(terms));
    } else {
        draft = std::make_unique<forms::JobDraft>(
            file_.empty() ? jobForCommand(options_.command) : forms::JobEditor(parseDocument(bytes_)),
            std::move(terms));
    }
    if (!draft->document().is(jsdl::kJsdl, "JobDefinition")) return job;
    applyFlags(*draft, options_.flags, !isJsdl() || file_.empty());
    draft->finish();
    return job;
}

void JobSource::printNotes() const {
    for (const Problem& each : draft_->notes()) note("gridgate: note: " + describe(each, each.line > 0 ? file_ : ""));
}

// The service stops at a job's first fault of some kinds, so each round can show more.
std::vector<Problem> JobSource::allProblems(std::optional<Error> refusal, const Use& check) const {
    constexpr int kMostRounds = 20;
    std::vector<Problem> problems = draft_->problems();
    std::vector<forms::Origin> skipped;
    for (int round = 0; round < kMostRounds; ++round, refusal.reset()) {
        const std::unique_ptr<forms::JobDraft> draft = drafted(skipped).draft;
        try {
            if (!refusal) check(draft->document());
            if (!refusal) break;
        } catch (const Error& error) {
            if (!isAboutTheJob(error)) break;
            refusal = error;
        }
        const size_t before = skipped.size();
        for (const Problem& problem : refusal->problems()) {
            const forms::Origin* origin = draft->originOf(problem);
            if (origin != nullptr && isAmong(*origin, skipped)) continue;
            if (origin != nullptr) skipped.push_back(*origin);
            // A fault of no directive's may come only from leaving others out.
            if (origin != nullptr || (round == 0 && draft_->problems().empty()))
                problems.push_back(draft->reworded(problem));
        }
        if (skipped.size() == before) break;
    }
    std::ranges::stable_sort(problems, {}, &Problem::line);
    return problems;
}

void JobSource::attempt(const Use& use, const Use& check) const {
    aboutFile(file_, [&] {
        std::optional<Error> refusal;
        try {
            if (draft_->problems().empty()) return use(definition());
        } catch (const Error& error) {
            if (isJsdl() || !isAboutTheJob(error)) throw;
            refusal = error;
        }
        throw Error(ErrorKind::Unsupported, allProblems(refusal, check));
    });
}

void warnOfUnreadDirectives(const Strings& command, const Strings& inputs) {
    namespace fs = std::filesystem;
    constexpr size_t kWordsLookedAt = 3;  // as in "bash -l job.sh"
    for (size_t i = 0; i < std::min(command.size(), kWordsLookedAt); ++i) {
        const auto input = std::ranges::find(inputs, fs::path(command[i]).filename(),
                                             [](const fs::path& each) { return each.filename(); });
        const std::string& file = input == inputs.end() ? command[i] : *input;
        std::error_code code;
        if (!fs::is_regular_file(file, code) || fs::file_size(file, code) > kMiB || ::access(file.c_str(), R_OK) != 0)
            continue;
        const std::string bytes = readFile(file);
        const bool isRun = i == 0 || command[0].ends_with("sh") || command[0] == "env" || command[0] == "time";
        if (const std::optional<int> line =
                isRun && forms::isScript(bytes) ? forms::firstDirectiveIn(bytes) : std::nullopt) {
            note(fmt::format(
                "gridgate: warning: {0}:{1}: the script's directives are not read when it is run as a command; to have "
                "them read, use: gridgate submit {0}",
                file, *line));
        }
    }
}

}  // namespace gridgate::client
