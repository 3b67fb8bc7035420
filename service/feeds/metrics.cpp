// Feeds::metrics(), and the counting that it needs.
#include "service/cluster/host_list.h"
#include "service/feeds/feeds.h"
#include "service/feeds/overview.h"

namespace gridgate::feeds {
namespace {

using Labels = std::vector<std::pair<std::string_view, std::string>>;

class Exposition {
public:
    // The samples that follow belong to it.
    Exposition& family(std::string_view name, std::string_view type, std::string_view help) {
        name_ = fmt::format("gridgate_{}", name);
        text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
        return *this;
    }

    Exposition& gauge(std::string_view name, std::string_view help) { return family(name, "gauge", help); }

    void sample(const Labels& labels, auto value, std::string_view suffix = "") {
        Strings pairs;
        for (const auto& [name, text] : labels) pairs.push_back(fmt::format("{}=\"{}\"", name, escaped(text)));
        text_ += fmt::format("{}{}{} {}\n", name_, suffix, pairs.empty() ? "" : "{" + join(pairs, ",") + "}", value);
    }

    std::string finish() { return std::move(text_); }

private:
    static std::string escaped(std::string_view label) {
        std::string text;
        for (const char each : oneLine(label)) text.append(each == '"' || each == '\\' ? 1 : 0, '\\') += each;
        return text;
    }

    std::string name_;
    std::string text_;
};

// Every state has a series, so that none appears or vanishes under an alert.
void addHosts(const std::vector<HostInfo>& hosts, Exposition& out) {
    const auto byState = [&](std::string_view name, std::string_view help, int64_t (*amountOf)(const HostInfo&)) {
        out.gauge(name, help);
        for (const std::string& state : namesOf(HostState{})) {
            double sum = 0;
            for (const HostInfo& host : hosts)
                sum += nameOf(host.state) == state ? static_cast<double>(amountOf(host)) : 0;
            out.sample({{"state", state}}, sum);
        }
    };
    byState("hosts", "Hosts, by state.", [](const HostInfo&) { return int64_t{1}; });
    byState("slots", "CPU slots, by the state of their host.",
            [](const HostInfo& host) { return host.cpuCount.value_or(0); });
    byState("used_slots", "Those that jobs have.", [](const HostInfo& host) { return host.usedCpuCount.value_or(0); });
    byState("memory_bytes", "Memory, by the state of its host.",
            [](const HostInfo& host) { return host.totalMemory.value_or(Bytes{}).count; });
    byState("reserved_memory_bytes", "That which jobs have reserved.",
            [](const HostInfo& host) { return host.reservedMemory.value_or(Bytes{}).count; });
    out.gauge("up_hosts", "Hosts that are up, by occupancy.");
    for (const Occupancy occupancy : {Occupancy::idle, Occupancy::partial, Occupancy::full}) {
        const auto isSo = [&](const HostInfo& host) {
            return host.state == HostState::up && host.occupancy == occupancy;
        };
        out.sample({{"occupancy", nameOf(occupancy)}}, std::ranges::count_if(hosts, isSo));
    }
}

// A model has a series for every state, as above. A cluster without GPUs has none.
void addGpus(const std::vector<HostInfo>& hosts, Exposition& out) {
    const auto byModel = [&](std::string_view name, std::string_view help, std::optional<int64_t> GpuUse::*amount) {
        std::map<std::string, std::map<std::string, int64_t>> sums;
        for (const HostInfo& host : hosts) {
            for (const GpuUse& gpus : host.gpus)
                sums[gpus.model.empty() ? "(unknown)" : oneLine(gpus.model)][nameOf(host.state)] +=
                    (gpus.*amount).value_or(0);
        }
        out.gauge(name, help);
        for (auto& [model, byState] : sums) {
            for (const std::string& state : namesOf(HostState{}))
                out.sample({{"model", model}, {"state", state}}, byState[state]);
        }
    };
    byModel("gpus", "GPUs, by model and by the state of their host.", &GpuUse::total);
    byModel("used_gpus", "The GPUs that jobs have.", &GpuUse::used);
}

std::string labelOfVo(const std::string& vo) {
    return vo.empty() ? "(none)" : vo;
}

void addJobs(const Overview& overview, Exposition& out) {
    constexpr std::pair<const char*, int64_t JobCounts::*> kStates[] = {
        {"unsubmitted", &JobCounts::unsubmitted}, {"staging", &JobCounts::staging},
        {"pending", &JobCounts::waiting},         {"running", &JobCounts::running},
        {"suspended", &JobCounts::suspended},     {"unknown", &JobCounts::unknown}};
    out.gauge("jobs", "Unfinished jobs, however they were submitted, by queue and state.");
    for (const auto& [queue, counts] : overview.counts) {
        for (const auto& [state, count] : kStates)
            out.sample({{"queue", queue.empty() ? "(other)" : queue}, {"state", state}}, counts.all().*count);
    }
    std::map<std::string, JobCounts> byVo;
    int64_t retrying = 0;
    for (const auto& [name, vo] : overview.settings.vos.get()) byVo[name] = {};
    for (const auto& [queue, counts] : overview.counts) {
        for (const auto& [vo, own] : counts.byVo) byVo[vo] += own;
        retrying += counts.retryingTransfers;
    }
    out.gauge("vo_jobs", "Unfinished jobs that were submitted through gridgate, by VO and state.");
    for (const auto& [vo, counts] : byVo) {
        for (const auto& [state, count] : kStates) out.sample({{"vo", labelOfVo(vo)}, {"state", state}}, counts.*count);
    }
    out.gauge("retrying_transfers", "Jobs that wait to try a file again.").sample({}, retrying);
    const std::vector<ReservationInfo> reservations = allReservations(*overview.snapshot, overview.now);
    out.gauge("reservations", "Reservations that are not over, by state.");
    for (const ReservationState state : {ReservationState::Waiting, ReservationState::Active})
        out.sample({{"state", lowerCase(nameOf(state))}},
                   std::ranges::count(reservations, state, &ReservationInfo::state));
}

void addHealth(const HealthSummary& health, Exposition& out) {
    out.gauge("stuck_jobs", "Jobs whose trouble has lasted for its rule's age, by diagnosis.");
    for (const std::string& name : namesOf(Diagnosis{})) {
        const auto group = std::ranges::find(health.groups, name, &JobGroup::diagnosis);
        if (isTrouble(parseName<Diagnosis>(name).value()))
            out.sample({{"diagnosis", name}}, group == health.groups.end() ? 0 : group->stuck);
    }
    out.gauge("troubled_hosts", "Hosts that fail their jobs or are below the memory floor.");
    for (const Diagnosis each : {Diagnosis::FailingHost, Diagnosis::MemoryFloor})
        out.sample({{"diagnosis", nameOf(each)}},
                   std::ranges::count(health.hosts, nameOf(each), &HostFinding::diagnosis));
    out.gauge("undelivered_messages", "E-mails and webhook calls that are waiting.")
        .sample({}, health.undelivered.value_or(0));
}

void addTroubles(const ServiceStatus& status, Exposition& out) {
    const Troubles& troubles = status.troubles;
    out.gauge("troubles", "The lines of /healthz, by the part of the service that is stuck.");
    for (const std::string& part : namesOf(TroubledPart{}))
        out.sample({{"part", part}},
                   std::ranges::count(troubles, parseName<TroubledPart>(part).value(), &Trouble::part));
    std::map<Scope, int64_t> deferrals = status.deferrals;
    out.gauge("deferrals",
              "What submission is put off for: single jobs, queues of an account, accounts, or the scheduler.");
    for (const auto& [scope, name] : {std::pair(Scope::Job, "job"),
                                      {Scope::Queue, "queue"},
                                      {Scope::Account, "account"},
                                      {Scope::Scheduler, "scheduler"}})
        out.sample({{"scope", name}}, deferrals[scope]);
    out.gauge("listeners", "Streams of events that are open, and requests that wait for a change to the jobs.")
        .sample({}, status.listeners);
}

void addAccess(const ServiceStatus& status, Exposition& out) {
    out.gauge("accepting", "0 while the whole service is drained.").sample({}, int{status.draining.isAccepting});
    out.gauge("drained", "1 for each queue and VO that takes no new work.");
    for (const std::string& queue : status.draining.queues) out.sample({{"kind", "queue"}, {"name", queue}}, 1);
    for (const std::string& vo : status.draining.vos) out.sample({{"kind", "vo"}, {"name", vo}}, 1);
    out.gauge("pool_accounts", "Accounts in each pool.");
    for (const PoolUse& pool : status.pools) out.sample({{"pool", pool.name}}, pool.accounts);
    out.gauge("pool_free_accounts", "The accounts of each pool that are not leased.");
    for (const PoolUse& pool : status.pools) out.sample({{"pool", pool.name}}, pool.free);
    out.family("failed_logins_total", "counter", "Requests whose certificate, token or password was refused.")
        .sample({}, status.failedLogins);
}

void addTimes(const ServiceStatus& status, Exposition& out) {
    const auto sample = [&](const Labels& labels, std::optional<Time> time) {
        if (time) out.sample(labels, time->time_since_epoch().count());
    };
    if (status.certificateExpiry)
        out.gauge("certificate_expiry_timestamp_seconds", "When the service's own certificate expires.");
    sample({}, status.certificateExpiry);
    out.gauge("ca_expiry_timestamp_seconds", "When each trusted CA's certificate expires.");
    for (const AuthorityExpiry& each : status.authorities) sample({{"ca", each.name}}, each.certificate);
    out.gauge("crl_expiry_timestamp_seconds", "When each CA's CRL expires, after which its users are refused.");
    for (const AuthorityExpiry& each : status.authorities) sample({{"ca", each.name}}, each.crl);
    out.gauge("apel_written_timestamp_seconds", "When all usage records had last been handed to APEL.");
    sample({}, status.apelWritten);
}

void addFreshness(const Cluster& cluster, const Snapshot& snapshot, Exposition& out) {
    const auto forEachList = [&](const auto& add) {
        add("hosts", snapshot.hosts);
        add("jobs", snapshot.jobs);
        add("queues", snapshot.queues);
        add("reservations", snapshot.reservations);
    };
    out.gauge("snapshot_age_seconds", "Time since the scheduler gave this list. Absent if it never has.");
    forEachList([&](const char* list, const auto& reading) {
        if (reading.begun) out.sample({{"list", list}}, std::chrono::duration<double>(cluster.ageOf(reading)).count());
    });
    out.gauge("snapshot_stale", "1 if the last attempt to read this list failed, or it is overdue.");
    forEachList([&](const char* list, const auto& reading) {
        out.sample({{"list", list}}, int{cluster.isStale(reading)});
    });
}

void addLatencies(const Histograms& histograms, std::string_view subject, std::string_view label,
                  std::string_view failures, Exposition& out) {
    out.family(fmt::format("{}_duration_seconds", subject), "histogram",
               fmt::format("The time that each took, by {}.", label));
    for (const auto& [name, histogram] : histograms) {
        int64_t count = 0;
        for (size_t i = 0; i < histogram.counts.size(); ++i) {
            const std::string bound =
                i < Histogram::kBounds.size() ? fmt::format("{}", Histogram::kBounds.at(i)) : "+Inf";
            out.sample({{label, name}, {"le", bound}}, count += histogram.counts.at(i), "_bucket");
        }
        out.sample({{label, name}}, histogram.seconds, "_sum");
        out.sample({{label, name}}, count, "_count");
    }
    out.family(fmt::format("{}_failures_total", subject), "counter", failures);
    for (const auto& [name, histogram] : histograms) out.sample({{label, name}}, histogram.failures);
}

}  // namespace

Feeds::Feeds(const Settings& settings, const TimeSource& clock, JobTable& jobs, const Cluster& cluster,
             const InfoQueries& queries, const health::Reporter& reporter, std::string serviceId)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      cluster_(cluster),
      queries_(queries),
      reporter_(reporter),
      serviceId_(std::move(serviceId)) {
    jobs.subscribe(JobTopic::ChangedState, [this](const std::vector<JobPtr>& changed) {
        const Lock lock(mutex_);
        for (const JobPtr& job : changed) {
            if (job->isEnded() && !job->isSweep()) ++endings_[{job->vo(), job->outcome.value()}];
        }
    });
}

std::string Feeds::metrics(const ServiceStatus& status, const Histograms& requests) const {
    const Overview overview(settings_, cluster_, jobs_, clock_.time());
    const Capabilities& capabilities = cluster_.capabilities();

    Exposition out;
    out.gauge("build_info", "Always 1.").sample({{"version", GRIDGATE_VERSION}, {"backend", capabilities.name}}, 1);
    out.gauge("store_writable", "0 while the store is failing.").sample({}, int{status.isStoreWritable});
    addAccess(status, out);
    addTimes(status, out);
    addTroubles(status, out);
    addFreshness(cluster_, *overview.snapshot, out);
    if (overview.snapshot->hosts.begun) {
        const std::vector<HostInfo> hosts = hostsOf(settings_, capabilities, *overview.snapshot);
        addHosts(hosts, out);
        addGpus(hosts, out);
    }
    addJobs(overview, out);
    out.family("ended_jobs_total", "counter", "Jobs that have ended since the service started, by VO and outcome.");
    Lock lock(mutex_);
    for (const auto& [kind, count] : endings_)
        out.sample({{"vo", labelOfVo(kind.first)}, {"outcome", nameOf(kind.second)}}, count);
    lock.unlock();
    addHealth(reporter_.summary(Caller::theService()), out);
    addLatencies(requests, "request", "operation", "Requests that were refused as a whole, for any reason.", out);
    addLatencies(cluster_.backend().commandLatencies(), "scheduler_command", "command",
                 "Commands that got no answer from the scheduler.", out);
    return out.finish();
}

}  // namespace gridgate::feeds
