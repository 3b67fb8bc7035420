// What a JSDL document asks for. Two documents mean the same if their requests are equal.
// Empty text, here and in the other model types, means "not given".
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/feature.h"
#include "model/labels.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate {

// Text that may be a path inside a named file system, until the site's rules resolve it.
struct Word {
    std::string text{};
    std::string fileSystem{};
    bool isPattern = false;  // of an output's name, which the wrapper fills in; see path_patterns.h

    bool operator==(const Word&) const = default;
};

// The scheduler that a batch script was written for. The script gets that scheduler's variables.
GRIDGATE_NAMED_ENUM(ScriptDialect, slurm, pbs, lsf, gridengine, loadleveler)

// A set-up script of the site's that a job asks for.
struct WantedEnvironment {
    std::string name{};        // it may end in a version, as APPS/FIT-2.1 does
    std::string comparison{};  // how the site's version must compare with that one, such as ">="; empty for "the same"
    Strings options{};
    bool isOptional = false;

    bool operator==(const WantedEnvironment&) const = default;
};

// The runtime environment that every site has. It points a job at its delegated proxy.
constexpr std::string_view kProxyEnvironment = "ENV/PROXY";

// A runtime environment as the site's rules have resolved it.
struct SetUp {
    std::string name{};
    std::string script{};  // lines for the shell; may be empty
    Strings options{};

    bool operator==(const SetUp&) const = default;
};

struct Program {
    Word executable;     // with a script, its interpreter; without one, the script's first line says
    std::string script;  // its text
    std::optional<ScriptDialect> dialect;
    std::vector<Word> arguments;
    Word input;
    Word output;
    Word error;
    bool appendsOutput = false;
    Word directory;
    std::map<std::string, Word> environment;
    std::map<Feature, int64_t> limits;  // the POSIX limits, in bytes, seconds or a count
    Strings launcher;                   // these four come from the site's rules
    Strings modules;
    std::vector<SetUp> setUps;
    bool isStaged = false;
    std::string user;
    std::string group;

    bool isGiven() const { return !executable.text.empty() || !script.empty(); }

    bool operator==(const Program&) const = default;
};

struct Resources {
    std::set<std::string> candidateHosts;
    std::map<std::string, std::string> fileSystems;  // name to mount point, which may be empty
    std::optional<bool> exclusive;
    std::string operatingSystem;  // JSDL's names, in lower case
    std::string architecture;
    std::optional<int64_t> cpus;
    std::optional<int64_t> cpusPerHost;
    std::optional<int64_t> hosts;
    std::optional<int64_t> tasks;  // the counts above are worked out from these three, where they are given
    std::optional<int64_t> tasksPerHost;
    std::optional<int64_t> cpusPerTask;  // which are on one host
    bool prefersOneHost = false;         // the site's rules then set `hosts`, if a host is large enough
    std::optional<Seconds> cpuTime;
    std::optional<Seconds> cpuTimePerHost;
    std::optional<MinimumSize> memory;
    std::optional<MinimumSize> memoryPerHost;
    std::optional<Bytes> memoryPerCpu;  // `memory` is worked out from it
    std::optional<MinimumSize> diskPerHost;
    std::optional<int64_t> gpus;  // in all; it is worked out from gpusPerHost wherever the hosts can be counted
    std::optional<int64_t> gpusPerHost;
    std::string gpuModel;
    std::set<std::string> nodeProperties;
    std::map<std::string, int64_t> consumables;

    bool countsCpus() const { return cpus || cpusPerHost || hosts; }

    // The CPUs of the whole job, however they were asked for.
    int64_t totalCpus() const;

    // The number of hosts, if it is given or follows from the other counts.
    std::optional<int64_t> hostCount() const;

    bool wantsGpus() const { return gpus || gpusPerHost; }

    bool namesHostsOrPlatform() const {
        return !candidateHosts.empty() || !architecture.empty() || !operatingSystem.empty();
    }

    bool operator==(const Resources&) const = default;
};

GRIDGATE_NAMED_ENUM(CreationFlag, overwrite, append, dontOverwrite)

// The other end of a transfer.
struct Remote {
    std::string url{};
    std::string user{};
    std::string password{};
    std::string token{};
    std::string proxy{};  // in PEM, with its key. It comes from a delegation, never from a document.

    static void members(auto& self, auto&& visit) {
        visit("Url", self.url);
        visit("User", self.user);
        visit("Password", self.password);
        visit("Token", self.token);
        visit("Proxy", self.proxy);
    }

    bool operator==(const Remote&) const = default;
};

// A file or a folder that an earlier job has left.
struct EarlierFile {
    std::string job;   // its activity id
    std::string path;  // in its work folder; empty for all of that

    bool operator==(const EarlierFile&) const = default;
};

// One DataStaging element. It stands for several files if its name, or its source, is a folder or has wildcards.
struct StagedFile {
    Word file;
    bool isFolder = false;   // its name was written with a slash at the end, or is "."
    std::string mountPoint;  // from the site's rules, as is the next; empty for the job's folder
    std::string path;        // below that
    CreationFlag creation = CreationFlag::overwrite;
    bool deleteOnTermination = false;
    bool isUploaded = false;
    std::optional<Remote> source;
    std::optional<EarlierFile> earlier;
    std::optional<Remote> target;
    bool unpacks = false;                       // it is an archive, whose files go beside it
    std::map<std::string, std::string> tokens;  // the texts that a FileSweep replaces in it, with their values
    bool makesExecutable = false;
    bool listsOutputs = false;  // the job writes in it which of its files go where

    bool isInput() const { return isUploaded || source || earlier; }

    bool operator==(const StagedFile&) const = default;
};

// A program that runs as several processes. The CPUs that they need are in the job's Resources.
struct Spmd {
    std::string variation;
    int64_t processes = 1;
    std::optional<int64_t> processesPerHost;
    int64_t cpusEach = 1;
    bool launcherPlaces = false;  // the site's launcher is told of processesPerHost

    bool operator==(const Spmd&) const = default;
};

// The indices of the array that a job is a member of.
struct ArrayShape {
    int64_t first;
    int64_t last;
    int64_t step;
    int64_t count;

    bool operator==(const ArrayShape&) const = default;
};

// The changes that a job's addresses are told of, if not all.
GRIDGATE_NAMED_ENUM(Occasion, Start, End, Failure, Requeue)

// What a job that came through ARC's interface has, but JSDL has no place for. None of it changes how the job runs.
struct ArcDetails {
    std::string original{};  // the ADL or xRSL
    Strings notes{};         // on the parts of it that have no effect
    int64_t restarts = 0;    // how many are allowed
    std::string logFolder{};
    Strings outputs{};  // the files and folders that it names as such

    bool operator==(const ArcDetails&) const = default;
};

struct JobRequest {
    std::string name;
    std::string description;
    std::string project;
    Strings annotations;
    Labels labels;
    std::string application;
    std::string applicationVersion;
    Program program;
    std::optional<Spmd> spmd;
    std::vector<StagedFile> staging;
    Resources resources;
    std::string queue;  // several are parted by commas
    std::string reservation;
    std::optional<Time> startTime;  // it is to have a reservation of its own from then
    std::optional<Seconds> wallTime;
    bool rerunnable = false;
    std::string category;
    std::string nativeSpecification;
    std::string qos;
    std::set<std::string> notify;
    std::set<Occasion> notifyOn;
    bool isHeld = false;
    std::set<std::string> after;     // the activities that must succeed first
    std::set<std::string> afterAny;  // those that must only end
    std::optional<ArrayShape> array;
    std::optional<int64_t> maxRunning;  // of its sweep's members
    std::vector<WantedEnvironment> environments;
    std::string delegation;  // the name of one of its owner's, in place of their usual one
    ArcDetails arc;

    // The CPUs of each process or task, which must be on one host.
    int64_t cpusEach() const { return spmd ? spmd->cpusEach : resources.cpusPerTask.value_or(1); }

    bool operator==(const JobRequest&) const = default;
};

// The names in a list such as JobRequest::queue.
Strings queuesIn(std::string_view list);

// Empty for an empty list.
std::string firstQueueIn(std::string_view list);

// The job's own labels, and those of its annotations that have the form of a label and for which there is room.
Labels labelsOf(const JobRequest& request);

Features featuresOf(const JobRequest& request);

// Whether a scheduler would be asked for the same, apart from the name.
bool askTheSame(const JobRequest& left, const JobRequest& right);

}  // namespace gridgate
