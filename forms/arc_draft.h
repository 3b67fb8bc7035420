// What ADL and xRSL have in common: the meaning of their attributes. Each function is for the attribute that the draft
// is obeying, and throws if that cannot be honoured. For one thread.
#pragma once

#include "forms/arc_job.h"

namespace gridgate::forms {

// Whose text it is. ARC's client rewrites a user's file before it sends it, so the two do not mean quite the same.
enum class Author { User, Broker };

class ArcDraft {
public:
    ArcDraft(JobDraft& draft, Author author) : draft_(draft), author_(author) {}

    JobDraft& draft() { return draft_; }
    Author author() const { return author_; }

    // Runs `action` for the attribute of that name, unless it is to be ignored.
    void obey(const std::string& name, int line, const std::function<void()>& action);

    void addArgument(const std::string& argument);
    void setVariable(const std::string& name, const std::string& value);
    void setCpuTime(int64_t seconds);
    void setOutput(const std::string& name) { setStream("Output", name); }
    void setError(const std::string& name) { setStream("Error", name); }
    void joinErrorToOutput();
    void addRuntimeEnvironment(const WantedEnvironment& wanted);

    // Only ARC's interface has a use for these three, so in a user's file they are advice.
    void setDelegation(const std::string& id);
    void setRestarts(const std::string& count);
    void setLogFolder(const std::string& name);

    // Without a URL as its source, the file is an upload. Without a target, it is kept, as all files are.
    void addInput(const std::string& name, const std::string& source);
    void addOutput(const std::string& name, const std::string& target);
    void markExecutable(const std::string& name);
    void noteUrlOption(std::string_view option);

    // For an attribute that changes nothing about how the job runs.
    void noteAsAdvice();

    // Call it after the last attribute. A broker's job has no uploads, since no path in it is of use to the service.
    std::vector<Upload> finish();

    // Without the original text and the notes.
    const ArcDetails& details() const { return details_; }

private:
    void setStream(const std::string& element, const std::string& name);
    struct Input {
        std::string name;
        std::string url;  // empty for an upload
    };

    void countValue();
    std::string withoutOptions(std::string url);

    JobDraft& draft_;
    const Author author_;
    Origin origin_;
    int64_t values_ = 0;
    ArcDetails details_;
    std::string delegation_;
    std::set<std::string> variables_;
    std::vector<WantedEnvironment> environments_;
    std::vector<Input> inputs_;
    std::map<std::string, std::string> sources_;  // by name, as they were written
    std::set<std::pair<std::string, std::string>> outputs_;
    std::map<std::string, Origin> executables_;
    std::vector<Upload> uploads_;
};

bool isXrsl(std::string_view text);

void readAdl(const xml::Element& root, ArcDraft& job);
void readXrsl(std::string_view text, ArcDraft& job);

}  // namespace gridgate::forms
