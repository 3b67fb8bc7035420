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

    Path jobsDir() const { return root.parent_path().parent_path(); }  // as it was when the job was accepted
    Path work() const { return root / "work"; }
    Path control() const { return root / "control"; }
    Path script() const { return control() / "script"; }
    Path description() const { return control() / "description"; }  // only with script_as_file
    Path log() const { return control() / "log"; }                  // for what the wrapper and the scheduler print

    Path journal() const { return control() / "transfer"; }

    // What a staged file's path is relative to.
    Path folderOf(const StagedFile& staged) const {
        return staged.mountPoint.empty() ? work() : Path(staged.mountPoint) / "";
    }

    // Where the program starts, and where its output goes. A pattern in the output's name stays as it is.
    Path directory(const Program& program) const;
    Path file(Stream stream, const Program& program) const;
    bool joinsStreams(const Program& program) const {
        return file(Stream::Output, program).lexically_normal() == file(Stream::Error, program).lexically_normal();
    }

    // The wrapper's record of what a pattern has come to.
    static std::string_view recordOf(Stream stream) { return stream == Stream::Output ? "output" : "error"; }
};

// A kind of delegated credential: the variable in which a job finds it, and its file within the delegation's folder.
// The file is erased when it expires. The folder that holds it stays, so a job that starts meanwhile still gets the
// variable.
struct DelegatedFile {
    std::string_view variable;
    std::string_view path;
};

constexpr DelegatedFile kDelegatedProxy{"X509_USER_PROXY", "x509/proxy"};
constexpr DelegatedFile kDelegatedToken{"BEARER_TOKEN_FILE", "bearer/token"};

// What a wrapper calls itself if the scheduler gave it no id.
constexpr std::string_view kUnnamedClaimant = "unnamed";

// The exit code of a wrapper that has not run the program: it could not reach its folder, or has lost the claim.
// A wrapper never passes this code on from the program.
constexpr int64_t kRanNothing = 75;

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
    bool hasScript = false;  // a member of an array never has
    bool isSpoilt = false;   // its owner has barred it, or put something else in the place of the claim

    Strings withdrawals{};  // the names of the files that withdrawTask() has left

    bool hasWithdrawn(const std::string& nativeId) const;

    // Zero if it has left none.
    Seconds gapBetweenSignsOfLife() const;
};

// Failures to reach the folder are thrown as Error.
class JobFolder {
public:
    JobFolder(UserAccess& owner, JobPaths paths) : owner_(owner), paths_(std::move(paths)) {}

    // Both are safe to repeat.
    void make() const;
    void prepare(std::string_view script, std::string_view description = "") const;

    // Makes sure that the program never starts. False if a wrapper holds the claim.
    bool takeClaim() const;

    // Makes sure that the array's task with this id never starts the program, unless it holds the claim by the time
    // that this returns. Other copies of the job still may.
    void withdrawTask(const std::string& nativeId) const;

    // These two are for the folder of an array. Each keeps tasks from starting: the one of that number, or all.
    void barTask(int64_t task) const;
    void removeArray() const;

    WrapperRecord read() const;

    // For a stream whose name is a pattern. Nothing until the job has started.
    std::optional<Path> fileOf(Stream stream) const;

    // Fails unless a wrapper could start here: with NotFound if the script has gone.
    void checkLaunchable() const;

    // A look at how far the wrapper has come, in one call.
    enum class Progress { None, Claimed, Ended };
    Progress progress() const;

    // Asks the wrapper of a Rerunnable job to send its program SIGUSR1, and then to wait for a requeue.
    // Safe to repeat.
    void askToYield() const;
    void withdrawYield() const;
    bool wasWarned() const { return has("warned"); }
    bool hasYielded() const { return has("yielded"); }

    void remove() const { owner_.remove(paths_.root); }

private:
    bool has(std::string_view name) const;
    std::optional<std::string> recordIn(std::string_view name) const;

    UserAccess& owner_;
    JobPaths paths_;
};

}  // namespace gridgate
