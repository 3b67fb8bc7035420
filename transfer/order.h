// What gridgated asks of gridgate-transfer, as JSON in a message of one word. Every order is safe to repeat.
// The answer is in the form that system/runner_protocol.h gives; an Unavailable Error is one that may pass.
#pragma once

#include "model/error.h"
#include "model/job_request.h"
#include "model/time.h"

namespace gridgate::transfer {

// Copy takes a file from `fromFolder`, unless the job has its own. Discard removes what a Fetch left unfinished.
GRIDGATE_NAMED_ENUM(Task, Fetch, Copy, Send, Remove, Discard)

struct Policy {
    bool allowsAll = false;
    Strings allow{};
    Bytes maxSize{};
    Seconds timeout{};
    bool retries = false;
    std::string caDir{};
    std::string knownHosts{};

    static void members(auto& self, auto&& visit) {
        visit("AllowsAll", self.allowsAll);
        visit("Allow", self.allow);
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
    CreationFlag creation = CreationFlag::overwrite;
    Remote remote{};
    std::string fromFolder{};
    std::string fromFile{};
    Policy policy{};

    static void members(auto& self, auto&& visit) {
        visit("Task", self.task);
        visit("Label", self.label);
        visit("Journal", self.journal);
        visit("Folder", self.folder);
        visit("File", self.file);
        visit("Creation", self.creation);
        visit("Remote", self.remote);
        visit("FromFolder", self.fromFolder);
        visit("FromFile", self.fromFile);
        visit("Policy", self.policy);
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
