// One job as the command line gives it: a JSDL file, a batch script, ADL, xRSL or a command, with the flags.
#pragma once

#include "client/job_flags.h"
#include "forms/arc_job.h"

namespace gridgate::client {

// What submit, validate and translate share.
struct JobOptions {
    JobFlags flags;
    Strings ignored;  // directives
    std::string dialect;
    Strings command;  // or, with a script, its arguments
};

// Whether a file is a batch script, ADL or xRSL, and so has to be turned into JSDL.
bool hasDirectives(std::string_view bytes);

class JobSource {
public:
    // Makes or tries the job, and throws Error to refuse it.
    using Use = std::function<void(const xml::Element& definition)>;

    // Without a file, the job is the command. Throws Error if the file is neither XML nor a script, and for a
    // flag that is wrong unless there is a script, whose problems attempt() reports together.
    JobSource(std::string file, std::string bytes, const JobOptions& options);

    // The files that an ARC job says to send along.
    const std::vector<forms::Upload>& uploads() const { return uploads_; }

    // As it stands, whatever problems its directives have.
    const xml::Element& definition() const { return draft_->document(); }

    // Tells the user what they should know of the job's directives and flags.
    void printNotes() const;

    // Calls `use`, unless a directive or a flag cannot be honoured. If the job is refused, the Error names the file and
    // the lines. For a script it names every directive at fault: `check` is tried on the job without those found so
    // far.
    void attempt(const Use& use, const Use& check) const;

private:
    enum class Kind { Jsdl, Script, Arc };  // a command counts as JSDL

    bool isJsdl() const { return kind_ == Kind::Jsdl; }
    forms::ArcJob drafted(std::vector<forms::Origin> skipped) const;  // only an ARC job has uploads
    std::vector<Problem> allProblems(std::optional<Error> refusal, const Use& check) const;

    std::string file_;
    std::string bytes_;
    const JobOptions& options_;
    Kind kind_;
    std::vector<forms::Upload> uploads_;
    std::unique_ptr<forms::JobDraft> draft_;
};

// Warns if the command runs a script here that has directives, since those are then not read.
void warnOfUnreadDirectives(const Strings& command, const Strings& inputs);

}  // namespace gridgate::client
