// A job's folder, and the records that its wrapper leaves there. The layout is stored state: see docs/state.md.
#pragma once

#include "model/job_request.h"
#include "system/system.h"

namespace gridgate {

enum class Stream { Output, Error };

struct JobPaths {
    Path root{};

    static JobPaths of(const Path& jobsDir, const std::string& account, const std::string& id) {
        return {jobsDir / account / id};
    }

    // Whether it has the form of the work folder of one of that account's jobs.
    static bool mayBeWork(std::string_view folder, std::string_view account);

    Path work() const { return root / "work"; }
    Path control() const { return root / "control"; }
    Path script() const { return control() / "script"; }
    Path log() const { return control() / "log"; }  // for what the wrapper and the scheduler print

    Path journal() const { return control() / "transfer"; }

    // What a staged file's path is relative to.
    Path folderOf(const StagedFile& staged) const {
        return staged.mountPoint.empty() ? work() : Path(staged.mountPoint) / "";
    }

    // Where the program starts, and where its output goes.
    Path directory(const Program& program) const;
    Path file(Stream stream, const Program& program) const;
};

// What a wrapper calls itself if the scheduler gave it no id.
constexpr std::string_view kUnnamedClaimant = "unnamed";

struct WrapperRecord {
    struct End {
        std::optional<Time> time{};
        int64_t status = 0;            // as a shell gives it: 128 plus the number for a signal
        std::string signalReceived{};  // by the wrapper, such as "TERM"
        std::string problem{};         // why the program could not be started
        std::optional<Seconds> cpuTime{};
    };

    std::optional<std::string> claimant{};  // the scheduler's id of the job that won the claim
    bool claimedByService = false;
    std::optional<Time> started{};
    std::optional<Time> lastAlive{};
    std::optional<End> end{};
    bool startedAgain = false;

    // Zero if it has left none.
    Seconds gapBetweenSignsOfLife() const;
};

// Failures to reach the folder are thrown as Error.
class JobFolder {
public:
    JobFolder(Actor& owner, JobPaths paths) : owner_(owner), paths_(std::move(paths)) {}

    // Both are safe to repeat.
    void make() const;
    void prepare(std::string_view script) const;

    // Makes sure that the program never starts. False if a wrapper holds the claim.
    bool takeClaim() const;

    WrapperRecord read() const;

    // A cheap look at how far the wrapper has come.
    bool isClaimed() const;
    bool hasEnded() const;

    // Asks the wrapper of a Rerunnable job to send its program SIGUSR1, and then to wait for a requeue.
    // Safe to repeat.
    void askToYield() const;
    void withdrawYield() const;
    bool wasWarned() const { return recordIn("warned").has_value(); }
    bool hasYielded() const { return recordIn("yielded").has_value(); }

    void remove() const { owner_.remove(paths_.root); }

private:
    std::optional<std::string> recordIn(std::string_view name) const;

    Actor& owner_;
    JobPaths paths_;
};

}  // namespace gridgate
