// The flags that describe a job. What a flag says replaces what a script or a document says.
#pragma once

#include "forms/job_draft.h"

namespace gridgate::client {

// Sizes, times and ids are as the user typed them.
struct JobFlags {
    std::string name;
    std::string queue;
    std::string project;
    std::string category;
    std::string reservation;
    std::optional<Time> start;
    std::optional<int64_t> cpus;
    std::string memory;
    std::string time;
    bool rerunnable = false;
    std::string notify;
    Strings labels;     // NAME=VALUE
    Strings variables;  // the same, or NAME
    Strings after;
    Strings afterAny;
    Strings inputsFrom;                                       // ID:PATH
    std::vector<std::pair<std::string, std::string>> sbatch;  // its options by their long names, with their values
    std::string host;                                         // no flag sets it; the self-test does
};

// Throws Error for a word that JSDL cannot carry.
forms::JobEditor jobForCommand(const Strings& command);

// A flag that is wrong adds to the draft's problems. `isOneProcess` is for a command or a script, whose --cpus are of
// use only on its own host.
void applyFlags(forms::JobDraft& draft, const JobFlags& flags, bool isOneProcess);

}  // namespace gridgate::client
