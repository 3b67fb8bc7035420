// Makes a job's script from wrapper.sh, which says what the script does.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate {

struct WrapperOptions {
    std::string directives{};              // whole lines, for the scheduler
    std::string idVariable{};              // in which the scheduler tells a job its id
    std::string taskId{};                  // for an array, the shell's words for a task's id
    std::string taskNumber{};              // and for its number, from 1
    std::optional<Seconds> mostCpuTime{};  // that the scheduler allows a process
    bool leavesSignsOfLife = false;
    std::string sentToAll{};      // signals that the scheduler sends to every process at once, and so are not forwarded
    std::string indexVariable{};  // the scheduler's variable for an array's index, which gets a member's number
    Strings arrayVariables{};     // its others about arrays, which would mislead a member
    std::string nameVariable{};   // the one with the job's name, which in an array would be the array's
    bool tasksShareId = false;    // idVariable is the same for all the tasks of an array
    Strings folderVariables{};    // those that name the folder from which a job was submitted
    bool checksArchitecture = false;  // for a job that may get a host whose architecture nobody knows yet
};

// The whole script of a job or an array. All of the user's text in it is quoted.
std::string wrapperScript(const Launch& launch, const Settings& settings, const WrapperOptions& options);

}  // namespace gridgate
