// A job that is being put together, first from a batch script's directives and then from flags. For one thread.
//
// It knows which directive has set each element, so a refusal of the JSDL can be told in the script's own terms. A
// directive that cannot be honoured does not stop the others: its problem is kept, so that all are reported at once.
#pragma once

#include <functional>
#include <map>

#include "forms/job_editor.h"
#include "model/job_request.h"

namespace gridgate::forms {

// A directive or a flag.
struct Origin {
    int line = 0;         // 0 for a flag
    std::string shown{};  // as it was written, without its value: "--gres", "-l walltime"
    Strings names{};      // those by which it can be ignored, the usual one first
    std::string value{};

    bool operator==(const Origin&) const = default;
};

// What the user has said about the reading of a script.
struct DraftTerms {
    Strings ignored{};              // names of directives
    std::vector<Origin> skipped{};  // single directives
    std::function<std::optional<std::string>(const std::string&)> variable = [](const std::string&) {
        return std::nullopt;
    };
    bool areTheSites = false;  // `ignored` is the site's arc.ignored, and no word of the user's
};

// Where standard error goes if the job has not named a file for it, or in any case.
enum class ErrorStream { OwnFile, JoinedUnlessNamed, Joined };

// Throws the Error with which a directive is refused. `why` follows the directive's name, and ends with a way out.
[[noreturn]] void cannot(const std::string& why);

class JobDraft : public JobEditor {
public:
    JobDraft(JobEditor start, DraftTerms terms) : JobEditor(std::move(start)), terms_(std::move(terms)) {}

    // Runs `action` unless the directive is ignored, and keeps the problems that it throws.
    void obey(const Origin& origin, const std::function<void()>& action);

    // The same for one item in the present directive's value, such as walltime in "-l walltime=10,mem=1gb".
    void obeyItem(const std::string& name, const std::string& value, const std::function<void()>& action);

    // For the present directive, which depends on others: `action` runs after all directives and flags. If it calls
    // this again, the second action runs after those of all other directives.
    void obeyLast(std::function<void()> action) { last_.emplace_back(origin_, std::move(action)); }

    // Whether something else than a directive, such as a value, has been named among those to ignore.
    bool ignores(const std::string& name);

    // From here on, what is set replaces what the script or the document has said.
    void beginFlags() { ownNames_.clear(); }

    // Removes those elements that a script or a document has set, if a flag is being obeyed.
    void displace(Strings names);

    // Whether an earlier directive has set the element, or an earlier flag if a flag is being obeyed.
    bool hasSet(const std::string& name) const { return ownNames_.contains(name); }

    // Whether a flag has set the element.
    bool isFromFlag(const std::string& name) const;

    // Tells the user of something about the present directive that is no reason to refuse the job.
    void note(const std::string& text);
    void noteAt(int line, const std::string& text) { notes_.push_back({text, "", line}); }

    // NAME=VALUE, or NAME for the value that the user's own environment has.
    void addVariable(const std::string& written);

    // The numbers of tasks and hosts so far. Where nothing says otherwise, there is one of each.
    int64_t tasks() const;
    int64_t hosts() const;

    // Call it once, after the last flag.
    void finish();

    const std::vector<Problem>& problems() const { return problems_; }
    const std::vector<Problem>& notes() const { return notes_; }

    // The directive or flag behind a problem with the JSDL, if there is one.
    const Origin* originOf(const Problem& problem) const;

    // That problem in the terms of its directive.
    Problem reworded(const Problem& problem) const;

    ErrorStream errorStream = ErrorStream::OwnFile;
    Strings mailTo;
    std::optional<std::set<Occasion>> mailOn;  // nothing until a directive says
    std::set<Occasion> usualMailOn;            // for addresses, if none does

private:
    void finishMail();
    Problem problemOf(const Origin& origin, const std::string& why) const;

    DraftTerms terms_;
    Origin origin_;
    std::set<std::string> ownNames_;
    std::multimap<std::string, Origin> origins_;  // by the name of an element
    std::vector<std::pair<Origin, std::function<void()>>> last_;
    std::vector<Problem> problems_;
    std::vector<Problem> notes_;
    std::set<std::string> usedIgnores_;
    Origin mailToOrigin_;
    Origin mailOnOrigin_;
};

}  // namespace gridgate::forms
