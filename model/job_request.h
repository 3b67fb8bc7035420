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

    bool operator==(const Word&) const = default;
};

struct Program {
    Word executable;
    std::vector<Word> arguments;
    Word input;
    Word output;
    Word error;
    Word directory;
    std::map<std::string, Word> environment;
    std::map<Feature, int64_t> limits;  // the POSIX limits, in bytes, seconds or a count
    Strings launcher;                   // these three come from the site's rules
    Strings modules;
    bool isStaged = false;
    std::string user;
    std::string group;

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
    bool prefersOneHost = false;  // the site's rules then set `hosts`, if a host is large enough
    std::optional<Seconds> cpuTime;
    std::optional<Seconds> cpuTimePerHost;
    std::optional<MinimumSize> memory;
    std::optional<MinimumSize> memoryPerHost;
    std::optional<MinimumSize> diskPerHost;
    std::set<std::string> nodeProperties;
    std::map<std::string, int64_t> consumables;

    bool countsCpus() const { return cpus || cpusPerHost || hosts; }

    // The CPUs of the whole job, however they were asked for.
    int64_t totalCpus() const;

    // The number of hosts, if it is given or follows from the other counts.
    std::optional<int64_t> hostCount() const;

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

    static void members(auto& self, auto&& visit) {
        visit("Url", self.url);
        visit("User", self.user);
        visit("Password", self.password);
        visit("Token", self.token);
    }

    bool operator==(const Remote&) const = default;
};

struct StagedFile {
    Word file;
    std::string mountPoint;  // from the site's rules, as is the next; empty for the job's folder
    std::string path;        // below that
    CreationFlag creation = CreationFlag::overwrite;
    bool deleteOnTermination = false;
    bool isUploaded = false;
    std::optional<Remote> source;
    std::optional<Remote> target;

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
    std::optional<Seconds> wallTime;
    bool rerunnable = false;
    std::string category;
    std::string nativeSpecification;
    std::set<std::string> notify;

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
