// The reader of each dialect's directives. docs/scripts.md has the same tables for users.
#pragma once

#include "forms/directives.h"

namespace gridgate::forms {

const Options& slurmOptions();
const Options& pbsOptions();
const Options& lsfOptions();
const Options& gridEngineOptions();

// Sets the time limit from sbatch's form of it, such as 90, 01:30:00 or 2-00:00:00.
void setSlurmTime(JobDraft& draft, const std::string& text);

// LoadLeveler has keywords in place of options, and a value may use those of earlier keywords.
class KeywordReader {
public:
    // Whether the text after "# @" is a statement that LoadLeveler's scripts usually have.
    static bool isUsual(std::string_view statement);

    void obey(JobDraft& draft, int line, std::string_view statement);

private:
    std::string expanded(std::string_view value) const;

    std::map<std::string, std::string> values_;
    int queues_ = 0;
};

}  // namespace gridgate::forms
