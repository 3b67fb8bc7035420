// What gridgated asks of gridgate-transfer, as JSON in a message of one word. Every order is safe to repeat.
// The answer is in the form that system/runner_protocol.h gives; an Unavailable Error is one that may pass.
#pragma once

#include "model/error.h"
#include "model/job_request.h"
#include "model/time.h"

namespace gridgate::transfer {

// Copy takes an upload from the first place in `from` that has it, unless the job has its own. Take brings what an
// earlier job has at the one place in `from`. Discard removes what one of those, or a Fetch, left unfinished.
//
// Fetch, Take, Send and Remove also work on a folder with all below it, and on a path with wildcards.
GRIDGATE_NAMED_ENUM(Task, Fetch, Copy, Take, Unpack, Send, Remove, Discard)

struct Place {
    std::string folder{};
    std::string file{};

    static void members(auto& self, auto&& visit) {
        visit("Folder", self.folder);
        visit("File", self.file);
    }
};

struct Policy {
    bool allowsAll = false;
    Strings allow{};
    Strings redirects{};
    Bytes maxSize{};
    Seconds timeout{};
    bool retries = false;
    std::string caDir{};
    std::string knownHosts{};

    static void members(auto& self, auto&& visit) {
        visit("AllowsAll", self.allowsAll);
        visit("Allow", self.allow);
        visit("Redirects", self.redirects);
        visit("MaxSize", self.maxSize);
        visit("Timeout", self.timeout);
        visit("Retries", self.retries);
        visit("CaDir", self.caDir);
        visit("KnownHosts", self.knownHosts);
    }
};

struct Order {
    Task task = Task::Fetch;
    std::string label{};    // the same for each attempt at this transfer, and for no other
    std::string journal{};  // the file in which one attempt leaves word for the next
    std::string folder{};
    std::string file{};
    bool isFolder = false;  // for an input: what comes goes into `file`, even if it is one file
    CreationFlag creation = CreationFlag::overwrite;
    Remote remote{};
    std::vector<Place> from{};
    std::map<std::string, std::string> tokens{};  // to replace in an input, with their values
    Policy policy{};
    bool takesTurns = false;  // an earlier leader's helper may still be at work on this job

    static void members(auto& self, auto&& visit) {
        visit("Task", self.task);
        visit("Label", self.label);
        visit("Journal", self.journal);
        visit("Folder", self.folder);
        visit("File", self.file);
        visit("IsFolder", self.isFolder);
        visit("Creation", self.creation);
        visit("Remote", self.remote);
        visit("From", self.from);
        visit("Tokens", self.tokens);
        visit("Policy", self.policy);
        visit("TakesTurns", self.takesTurns);
    }
};

// A server has said how long it wants to be left alone. The answer to the order then has two results, where it
// otherwise has none: the message, and the seconds.
class ServerBusy : public Error {
public:
    ServerBusy(const std::string& message, Seconds rest)
        : Error(ErrorKind::Unavailable, Problem{message}), rest_(rest) {}

    Seconds rest() const { return rest_; }

private:
    Seconds rest_;
};

}  // namespace gridgate::transfer
