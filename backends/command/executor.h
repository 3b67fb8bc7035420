// Runs a scheduler's commands in a clean environment, and sorts what comes of them into the four verdicts.
// Threads may share it.
#pragma once

#include "backends/command/transcript.h"
#include "backends/result.h"
#include "config/settings.h"
#include "model/zone.h"
#include "system/latencies.h"
#include "system/system.h"

namespace gridgate {

struct Invocation {
    Strings arguments{};
    std::string input{};
    Environment environment{};   // besides the usual one
    std::string account{};       // who runs it; the operator if empty
    Strings failsWith{};         // phrases that mean a failure even with exit code 0
    std::string succeedsWith{};  // and one that means an answer with any exit code, unless an outage is named too
    std::string stopAt{};        // see Command
};

// The same command, run as that account.
inline Invocation runAs(const std::string& account, Invocation invocation) {
    invocation.account = account;
    return invocation;
}

// Words with which a command fails for a cause that passes, and whose trouble that is.
struct PassingPhrase {
    enum class Kind { Fault, NoRoom };

    std::string words;
    Scope scope = Scope::Scheduler;
    Kind kind = Kind::Fault;
};

constexpr PassingPhrase::Kind kNoRoom = PassingPhrase::Kind::NoRoom;

// How one scheduler's commands behave. Phrases are sought in both outputs, in any letter case.
struct CommandProfile {
    Environment environment{};
    std::vector<PassingPhrase> tryAgain{};  // the request was not heard, or cannot be met now; the first decides
    Strings inDoubt{};                      // the request may have been heard
    bool refusesRoot = false;
};

struct Reply : Status {
    std::string out{};
    std::string err{};

    bool mentions(std::string_view phrase) const;
};

class CommandExecutor {
public:
    CommandExecutor(const Settings& settings, System& system, CommandProfile profile);

    // Done for exit code 0. A failure that no phrase explains is Refused.
    Reply run(const Invocation& invocation) const;

    // Whether it says that the scheduler cannot be reached, whatever its exit code.
    bool hintsAtOutage(const Reply& reply, std::string_view program) const;

    Status checkSetup() const;

    std::string operatorName() const { return system_.asOperator().account().name; }
    const Settings& settings() const { return settings_; }
    const Zone& zone() const { return zone_; }
    Histograms latencies() const { return latencies_.soFar(); }

private:
    Reply runUntimed(const Invocation& invocation) const;

    const Settings& settings_;
    System& system_;
    Zone zone_;
    CommandProfile profile_;
    Transcript transcript_;
    mutable Latencies latencies_;
};

// What a command said, on one line; the end of it, if it said much.
std::string wordsOf(const Reply& reply, std::string_view program);

}  // namespace gridgate
