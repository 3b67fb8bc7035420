// A site's configuration, with the defaults. docs/configuration.md explains each setting.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "config/reloadable.h"
#include "model/diagnosis.h"
#include "model/names.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(LogLevel, debug, info, warning, error)

// Slurm's default limit, and as many tasks as Grid Engine's listings are spelt out for.
constexpr int64_t kLargestArray = 1000;

struct Limits {
    Bytes requestSize{8 * kMiB};
    Bytes requestMemory{512 * kMiB};
    int64_t nesting = 64;
    Milliseconds requestTime = Seconds(30);
    int64_t connections = 1'000;
    int64_t listeners = 10'000;
    Reloadable<std::optional<int64_t>> listenersPerUser;
    Reloadable<int64_t> sweepSize{100'000};
    int64_t arraySize = kLargestArray;
    bool mergesBacklog = true;
    int64_t backlogInMemory = 20'000;
    Reloadable<int64_t> maxUnfinished{500'000};
    Reloadable<std::optional<int64_t>> maxUnfinishedPerUser;
    Reloadable<int64_t> maxSubmitted{5'000};
    Reloadable<std::optional<int64_t>> maxSubmittedPerUser;
    int64_t parallelSubmissions = 4;
    Reloadable<int64_t> reservationSlots{64};
    Reloadable<Seconds> reservationLength{std::chrono::hours(24)};
    Reloadable<int64_t> reservationsPerUser{2};
};

struct LogSettings {
    LogLevel level = LogLevel::info;
    std::filesystem::path file;  // standard error if there is neither a file nor syslog
    bool syslog = false;
    std::filesystem::path audit;
    std::filesystem::path commands;
};

struct TlsSettings {
    std::filesystem::path certificate;
    std::filesystem::path key;
    std::filesystem::path caDir;
    bool requireCrls = false;
    bool requireSigningPolicies = false;

    bool isOn() const { return !certificate.empty(); }
};

struct AuthSettings {
    std::filesystem::path gridmap;
    std::filesystem::path bans;
    std::filesystem::path passwords;
    std::filesystem::path vomsDir;
    Strings issuers;
    Strings audiences;
    bool takesAnyAudience = false;
    Strings groupIssuers;  // whose tokens may do all by their groups alone
    Seconds leaseExpiry = std::chrono::days(30);
    int64_t minUid = 1000;
    Reloadable<Strings> admins;
    Reloadable<Strings> monitors;
    Reloadable<Strings> reservers;
    Reloadable<Strings> suspenders;

    bool operator==(const AuthSettings&) const = default;
};

struct StagingSettings {
    Reloadable<std::optional<Strings>> allow;
    Reloadable<Strings> redirects;
    Reloadable<int64_t> maxFiles{1000};
    Reloadable<Bytes> maxSize{Bytes{100 * kGiB}};
    int64_t parallel = 32;
    int64_t parallelPerUser = 8;
    std::optional<int64_t> attempts;  // in place of the patience
    Seconds patience = std::chrono::hours(12);
    Seconds timeout{60};
    Seconds uploadWait = std::chrono::days(1);
    std::filesystem::path caDir;
    std::filesystem::path knownHosts;
};

struct HealthSettings {
    HealthMode mode = HealthMode::report;
    std::optional<Bytes> memoryFloor;
    std::map<Diagnosis, Seconds> ages;  // where they differ from the rules' own
    std::set<Diagnosis> off;
    int64_t attempts = 3;
    Seconds coolDown = std::chrono::minutes(5);
    bool repairOutsideJobs = false;
    int64_t requeues = 3;
    int64_t hostFailures = 5;
    Seconds hostRest = std::chrono::minutes(30);
    Seconds yieldGrace{15};
};

struct NotifySettings {
    std::string smtp;
    std::string smtpUser;
    std::filesystem::path smtpPasswordFile;
    std::string from;
    std::string ownerDomain;
    Strings admins;
    Reloadable<Strings> allow;
    std::filesystem::path secretFile;
    std::filesystem::path caDir;
    std::map<std::string, std::string> templates;  // by the URL at or below which they apply
    Seconds gather{20};
};

struct Application {
    std::string name;
    std::string version;
    std::string executable;
    Strings arguments;
    Strings modules;
    std::map<std::string, std::string> environment;
};

struct RuntimeEnvironment {
    std::string script;  // lines for the shell, or the path of a file that has them
    bool isFile = false;
};

struct Launcher {
    Strings items;
};

// What a job gets if it does not say. The options are native ones, in lines as a job category's are.
struct JobDefaults {
    std::string project;
    std::string qos;
    std::optional<Bytes> memoryPerCpu;
    std::optional<Seconds> wallTime;
    Strings options;
};

// A virtual organisation.
struct Vo {
    Strings members;  // names as the gridmap has them
    Strings queues;   // in place of the site's
    JobDefaults defaults;
    std::optional<int64_t> maxUnfinished;
    std::optional<int64_t> maxUnfinishedPerUser;
    std::optional<int64_t> share;  // of limits.max_submitted, in percent

    // The most of so many places that it may have. Nothing if it has no share.
    std::optional<int64_t> placesAmong(int64_t places) const {
        return share ? std::optional(std::max<int64_t>(places / 100 * *share + places % 100 * *share / 100, 1))
                     : std::nullopt;
    }
};

using Vos = std::map<std::string, Vo>;  // by name

// In a role, this and a VO's name stand for its members.
constexpr std::string_view kVoPrefix = "vo:";

GRIDGATE_NAMED_ENUM(ApelRecords, jobs, summaries, both)
GRIDGATE_NAMED_ENUM(BenchmarkType, HEPscore23, HEPSPEC, Si2k)

struct ApelSettings {
    std::filesystem::path outgoing;
    ApelRecords records = ApelRecords::jobs;
    Seconds interval = std::chrono::hours(1);
};

struct BenchmarkSettings {
    BenchmarkType type = BenchmarkType::HEPscore23;
    std::optional<double> perCpu;
};

struct LocalSettings {
    std::optional<int64_t> cpus;
    std::optional<Bytes> memory;
    Strings gpus;  // the model of each, in the order of their device numbers
    Milliseconds killGrace = Seconds(5);
};

struct LoadLevelerSettings {
    std::optional<int64_t> cpusPerNode;
    std::string defaultClass = "No_Class";
    Milliseconds reservationLead = Seconds(65);
    std::string gpuResource = "gpu";
    std::string gpuFeaturePrefix;                  // with a GpuModel after it, the name of a machine's Feature
    std::map<std::string, Strings> architectures;  // from JSDL's name to the site's spellings
    std::map<std::string, Strings> operatingSystems;
};

// What a scheduler counts an amount of memory or GPUs for.
GRIDGATE_NAMED_ENUM(MemoryScope, slot, host, job)

struct GridEngineSettings {
    std::string parallelEnvironment = "smp";
    std::string singleHostEnvironment = "smp";
    std::map<std::string, std::string> fixedEnvironments;  // by their slots on each host
    std::string memoryResource = "mem_free";
    std::string exclusiveResource = "exclusive";
    Strings perJobResources;
    std::string gpuResource = "gpu";
    MemoryScope gpusPer = MemoryScope::job;
    std::string gpuModelResource = "gpu_type";
};

struct LsfSettings {
    MemoryScope memoryPer = MemoryScope::host;
    std::optional<MemoryScope> memoryLimitPer;
    bool hardMemoryLimit = true;
    bool selectsByMemory = false;
    std::map<std::string, Strings> architectures;  // from JSDL's name to the site's host types
    std::map<std::string, Strings> operatingSystems;
};

struct PbsSettings {
    Milliseconds reservationLead = Seconds(30);
    Milliseconds reservationWait = Seconds(20);
    bool chargesProjects = false;
    Strings jobWideResources;
    std::string gpuModelResource = "gpu_type";
    std::map<std::string, std::string> architectures;  // from JSDL's name to the terms that ask a chunk for it
};

struct Settings {
    std::filesystem::path file;                  // that they were read from, if any
    std::map<std::string, std::string> written;  // each key that the file has, with its value in TOML
    std::string siteName;
    std::string backend = "local";
    std::string listen = "127.0.0.1:19000";
    std::string publicUrl;
    std::filesystem::path stateDir;
    std::filesystem::path jobsDir;
    std::string database;  // a URL, which may hold a password
    std::filesystem::path databasePasswordFile;
    std::filesystem::path credentialKeyFile;
    std::filesystem::path binDir;
    std::string timezone;
    Strings commandVariables;  // NAME or NAME=VALUE
    bool scriptAsFile = false;
    Milliseconds commandTimeout = Seconds(60);
    Milliseconds pollInterval = Seconds(10);
    Milliseconds recordGrace = Seconds(60);
    Milliseconds giveUpAfter = std::chrono::days(7);
    Milliseconds retention = std::chrono::days(7);

    Strings queues;
    std::string defaultQueue;
    JobDefaults defaults;
    std::map<std::string, JobDefaults> queueDefaults;  // by queue; they come before the others
    std::string jobPrologue;
    std::string jobPath = "/usr/local/bin:/usr/bin:/bin";
    bool allowNativeSpecification = false;
    Strings ignoredNamespaces;
    std::map<std::string, std::string> fileSystems;
    std::map<std::string, Strings> jobCategories;
    std::set<std::string> withdrawnCategories;  // not from the file: those that the service has found cannot work
    std::vector<Application> applications;
    std::map<std::string, RuntimeEnvironment> runtimeEnvironments;  // by name, which may end in a version
    Strings arcIgnored;
    std::string modulesInit = "/etc/profile.d/modules.sh";
    std::map<std::string, Launcher> launchers;  // by SPMDVariation

    std::string serviceUser;
    std::string operatorUser;
    TlsSettings tls;
    AuthSettings auth;
    Reloadable<Vos> vos;
    ApelSettings apel;
    BenchmarkSettings benchmark;

    Limits limits;
    StagingSettings staging;
    HealthSettings health;
    NotifySettings notify;
    LogSettings log;
    LocalSettings local;
    LoadLevelerSettings loadLeveler;
    GridEngineSettings gridEngine;
    LsfSettings lsf;
    PbsSettings pbs;

    bool hasDatabase() const { return !database.empty(); }
    bool isSite() const { return !serviceUser.empty(); }
    bool hasOperator() const { return !isSite() || !operatorUser.empty(); }

    // Null if there is none of that name.
    std::shared_ptr<const Vo> vo(const std::string& name) const {
        if (name.empty()) return nullptr;
        const std::shared_ptr<const Vos> all = vos.held();
        const auto found = all->find(name);
        return found == all->end() ? nullptr : std::shared_ptr<const Vo>(all, &found->second);
    }

    // The queues that a member of that VO, or of none, may name. Empty stands for all.
    Strings queuesOf(const std::string& voName) const {
        const std::shared_ptr<const Vo> own = vo(voName);
        return own && !own->queues.empty() ? own->queues : queues;
    }
};

}  // namespace gridgate
