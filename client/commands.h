// The client's commands. Each prints its results and gives the exit status, or throws Error.
#pragma once

#include "client/job_source.h"
#include "client/reply_document.h"
#include "client/reservation_flags.h"
#include "client/service.h"
#include "client/sites.h"
#include "model/administration.h"

namespace gridgate::client {

struct SubmitOptions {
    Strings files;
    JobOptions job;
    Strings inputs;
    Strings inputPaths;
    std::string key;
    std::string retry;
    bool wait = false;
};

struct RerunOptions {
    std::string id;
    bool onlyFailed = false;
    std::string key;
};

struct JobListOptions {
    std::string since;
    std::string until;
    bool onlyIds = false;
    bool showsMembers = false;
};

struct OutputOptions {
    std::string id;
    std::string file;
    bool standardError = false;
    bool follow = false;
};

struct YieldOptions {
    std::string other;
    std::string grace;
};

struct UsageOptions {
    std::string since;
    std::string until;
    std::string by;
    std::string format;
};

struct DelegateOptions {
    std::string proxyFile;
    std::string tokenFile;
    std::string lifetime;
    bool onlyShows = false;
    bool removes = false;
};

struct ReserveOptions {
    std::string file;
    ReservationFlags flags;
    std::string key;
};

struct AvailabilityOptions {
    std::string file;
    ReservationFlags flags;
    std::string from;
    std::string until;
};

struct TranslateOptions {
    std::string file;
    std::string backend;
    std::string config;
    std::optional<int64_t> cpusPerNode;
    bool printsJsdl = false;
};

struct SelftestOptions {
    std::string queue;
    int64_t timeout = 600;  // seconds, for each wait
    bool reservation = false;
    bool timeLimit = false;
};

// Given several sites, it picks one.
int submit(const Addresses& sites, const SubmitOptions& options);
int wait(const ServiceAddress& address, const Strings& ids, std::optional<Seconds> timeout);
int control(const ServiceAddress& address, JobAction action, const Strings& ids);
int cancelMatching(const Addresses& sites, const InfoFilter& filter);
int rerun(const ServiceAddress& address, const RerunOptions& options);
int clean(const ServiceAddress& address, const Strings& ids);

int yield(const ServiceAddress& address, const Strings& ids, const YieldOptions& options);
int why(const ServiceAddress& address, const std::string& id, ListFormat format);
int events(const ServiceAddress& address, const std::string& id, ListFormat format);
int health(const ServiceAddress& address, ListFormat format);

int output(const ServiceAddress& address, const OutputOptions& options);
int fetchFiles(const ServiceAddress& address, const std::string& activity, const std::string& folder,
               const Strings& paths);
int listFiles(const ServiceAddress& address, const std::string& activity, const std::string& folder, bool isLong);

// Given several sites, these two are about the time that all of them share.
int availability(const Addresses& sites, const AvailabilityOptions& options, ListFormat format);
int reserve(const Addresses& sites, const ReserveOptions& options);
int changeReservation(const ServiceAddress& address, const std::string& id, const ReservationChange& change);
int confirmReservations(const ServiceAddress& address, const Strings& ids);
int unreserve(const ServiceAddress& address, const Strings& ids, bool force);

// These join the lists of all the sites.
int status(const std::vector<IdsAtSite>& groups, ListFormat format);
int listHosts(const Addresses& sites, const InfoFilter& filter, ListFormat format);
int listJobs(const Addresses& sites, InfoFilter filter, const Paging& paging, const JobListOptions& options,
             ListFormat format);
int listQueues(const Addresses& sites, const InfoFilter& filter, ListFormat format);
int listReservations(const Addresses& sites, const InfoFilter& filter, ListFormat format);

int usage(const ServiceAddress& address, const UsageOptions& options, ListFormat format);
int dashboard(const ServiceAddress& address, bool isReadOnly);

int delegate(const ServiceAddress& address, const DelegateOptions& options, ListFormat format);

// The commands of `gridgate admin`.
int drain(const ServiceAddress& address, const DrainScope& scope, bool isAccepting);
int ban(const ServiceAddress& address, const BanOrder& order);
int unban(const ServiceAddress& address, const std::string& name);
int listBans(const ServiceAddress& address, ListFormat format);
int listLeases(const ServiceAddress& address, ListFormat format);
int freeLease(const ServiceAddress& address, const std::string& name);
int backUp(const ServiceAddress& address, const std::string& file);
int reload(const ServiceAddress& address);

int selftest(const ServiceAddress& address, const SelftestOptions& options);

int validate(const Strings& files, const std::string& config, bool strict, const JobOptions& job);
int translate(const TranslateOptions& options, const JobOptions& job);

}  // namespace gridgate::client
