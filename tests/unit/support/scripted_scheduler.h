// A real backend whose commands are not run, but noted and answered from a list.
#pragma once

#include <deque>

#include "backends/catalogue.h"
#include "config/schedulers.h"
#include "support/test_system.h"

namespace gridgate::test {

class ScriptedScheduler : public TestSystem {
public:
    explicit ScriptedScheduler(const std::string& name) {
        settings.backend = name;
        settings.binDir = folder;
        backend = makeBackend(settings, *this);
    }

    UserAccess& as(const std::string& account) override {
        user_ = account;
        return *this;
    }

    // Like the runner in site mode, it allows only the listed programs.
    CommandOutput run(const Command& command) override {
        const SchedulerPrograms programs = programsOf(settings.backend);
        CHECK(isAmong(command.arguments.front(), user_.empty() ? programs.forOperator : programs.forUsers));
        sent_.push_back((user_.empty() ? "" : user_ + ": ") + join(command.arguments, " "));
        user_.clear();
        if (answers.empty()) return {.exitCode = 0};
        CommandOutput answer = answers.front();
        answers.pop_front();
        return answer;
    }

    // What has been run since the last call, parted by "; ". A user's command follows the account's name.
    std::string sent() { return join(std::exchange(sent_, {}), "; "); }

    // For one job of ann's.
    Verdict control(JobAction action, const std::string& id, std::deque<CommandOutput> replies = {}) {
        answers = std::move(replies);
        sent_.clear();
        return backend->control(action, {{id, "ann"}}).at(0).verdict;
    }

    // Puts programs in bin_dir, for checkSetup() to find.
    void install(std::string_view names) {
        for (const std::string& name : words(names)) std::filesystem::create_symlink("/bin/true", folder / name);
    }

    static CommandOutput prints(std::string text) { return {.exitCode = 0, .out = std::move(text)}; }
    static CommandOutput fails(std::string text) { return {.exitCode = 1, .err = std::move(text)}; }

    Settings settings;
    std::unique_ptr<Backend> backend;
    std::deque<CommandOutput> answers;  // when there are no more, a command succeeds in silence

private:
    std::string user_;
    Strings sent_;
};

}  // namespace gridgate::test
