// What ADL and xRSL have in common: the meaning of their attributes. Each function is for the attribute that the draft
// is obeying, and throws if that cannot be honoured. For one thread.
#pragma once

#include "forms/arc_job.h"

namespace gridgate::forms {

class ArcDraft {
public:
    explicit ArcDraft(JobDraft& draft) : draft_(draft) {}

    JobDraft& draft() { return draft_; }

    // Runs `action` for the attribute of that name, unless the user has said to ignore it.
    void obey(const std::string& name, int line, const std::function<void()>& action);

    void setVariable(const std::string& name, const std::string& value);
    void setCpuTime(int64_t seconds);
    void joinErrorToOutput();
    void addRuntimeEnvironment(const std::string& name, bool isOptional);

    // Without a URL as its source, the file is an upload. Without a target, it is kept, as all files are.
    void addInput(const std::string& name, const std::string& source);
    void addOutput(const std::string& name, const std::string& target);
    void markExecutable(const std::string& name);
    void noteUrlOption(std::string_view option);

    // For an attribute that changes nothing about how the job runs.
    void noteAsAdvice();

    // Call it after the last attribute.
    std::vector<Upload> finish();

private:
    std::string withoutOptions(const std::string& url);

    JobDraft& draft_;
    Origin origin_;
    std::set<std::string> variables_;
    std::set<std::string> inputs_;
    std::vector<Upload> uploads_;
    std::vector<std::pair<Origin, std::string>> executables_;
};

void readAdl(const xml::Element& root, ArcDraft& job);
void readXrsl(std::string_view text, ArcDraft& job);

}  // namespace gridgate::forms
