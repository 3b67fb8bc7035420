#include "service/daemon/scheduler_checks.h"

#include "backends/catalogue.h"
#include "backends/site_defaults.h"
#include "backends/site_rules.h"
#include "backends/translation.h"
#include "model/error.h"

namespace gridgate {
namespace {

template <class T>
const T& answerIn(const Result<T>& result) {
    if (!result.done()) fail(ErrorKind::Unavailable, "{}", result.reason);
    return result.value;
}

template <class T>
std::string countIn(const Result<T>& result) {
    return fmt::format("{} listed", answerIn(result).size());
}

// A job that runs nothing, with only what the site's settings give it.
Launch trialJob(const Settings& settings, const Account& account, const std::string& category = "",
                const std::string& queue = "") {
    Launch launch{"check", account, JobPaths::of(settings.jobsDir, account.name, "check")};
    launch.request.program.executable.text = "true";
    launch.request.category = category;
    launch.request.queue = queue;
    return launch;
}

// A default gives way without a word, even to an option that every job has. As a category's, such a one is refused.
void checkDefaultOptions(const Strings& options, const Translator& translator, const Settings& settings,
                         const Account& account) {
    if (options.empty()) return;
    Settings strict = settings;
    strict.jobCategories = {{"defaults", options}};
    try {
        translateJob(trialJob(settings, account, "defaults"), strict, translator);
    } catch (const Error& error) {
        const std::string_view text = error.what();
        fail(ErrorKind::Invalid, "default_options{}", text.substr(text.find(' ')));
    }
}

class SchedulerChecks {
public:
    SchedulerChecks(Checklist& checks, Backend& backend, const Settings& settings, System& system)
        : checks_(checks), backend_(backend), settings_(settings), system_(system) {}

    void run(const Strings& accounts) {
        const bool translates = checks_.run("translation", [&] { return checkTranslation(); });
        checks_.run("hosts", [&] { return countIn(backend_.hosts()); });
        checks_.run("queues", [&] { return checkQueues(); });
        const bool answers = checks_.run("jobs", [&] { return countIn(backend_.poll()); });
        checks_.run("reservations", [&] { return countIn(backend_.reservations()); });
        if (!answers || backend_.capabilities().isEmbedded) return;
        checks_.run("rights", [&] { return checkRights(); });
        if (translates && !accounts.empty()) checks_.run("dry run", [&] { return checkDryRuns(accounts); });
    }

private:
    struct Use {
        OperatorRight right;
        std::string_view deed;
        bool isConfigured;
        bool isEssential = true;  // if not, the service does without it
    };

    // Each kind of job that the settings name, with the words for it.
    std::vector<std::pair<std::string, Launch>> specialJobs(const Account& account) const {
        std::vector<std::pair<std::string, Launch>> jobs;
        jobs.reserve(settings_.jobCategories.size() + settings_.queueDefaults.size());
        for (const auto& [name, options] : settings_.jobCategories)
            jobs.emplace_back("job_categories." + name, trialJob(settings_, account, name));
        for (const auto& [name, defaults] : settings_.queueDefaults)
            jobs.emplace_back("queue_defaults." + name, trialJob(settings_, account, "", name));
        for (const auto& [name, vo] : settings_.vos.get()) {
            for (const std::string& queue : vo.queues.empty() ? Strings{""} : vo.queues)
                jobs.emplace_back(fmt::format("vos.{}{}{}", name, queue.empty() ? "" : " in queue ", queue),
                                  trialJob(settings_, account, "", queue))
                    .second.vo = name;
        }
        return jobs;
    }

    std::string checkTranslation() {
        const Translator& translator = backend_.translator();
        const Account account = system_.asService().account();
        translateJob(trialJob(settings_, account), settings_, translator);
        checkDefaultOptions(settings_.defaults.options, translator, settings_, account);
        for (const auto& [name, launch] : specialJobs(account)) {
            try {
                std::ranges::move(queuesIn(translateJob(launch, settings_, translator).launch.request.queue),
                                  std::back_inserter(namedQueues_));
            } catch (const Error& error) {
                fail(ErrorKind::Invalid, "{}: {}", name, error.what());
            }
        }
        for (const auto& [name, defaults] : settings_.queueDefaults)
            checkDefaultOptions(defaults.options, translator, settings_, account);
        return "a trial job translates";
    }

    std::string checkQueues() {
        const Result<std::vector<QueueInfo>> listed = backend_.queues();
        Strings names;
        for (const QueueInfo& queue : answerIn(listed)) names.push_back(queue.queueName);
        queues_ = std::make_shared<std::vector<QueueInfo>>(listed.value);
        if (names.empty()) throw Checklist::Warning{"the scheduler lists none"};
        for (const Strings& configured : {settings_.queues, queuesIn(settings_.defaultQueue), namedQueues_}) {
            for (const std::string& name : configured) {
                if (!isAmong(name, names))
                    fail(ErrorKind::Invalid, "the scheduler has no queue {}; it has: {}", name, join(names, ", "));
            }
        }
        checkDefaultWallTime("");
        for (const auto& [name, defaults] : settings_.queueDefaults) checkDefaultWallTime(name);
        return join(names, ", ");
    }

    // Slurm's dry run passes a job that would wait for ever because of its time limit.
    void checkDefaultWallTime(const std::string& queueName) const {
        Launch launch = trialJob(settings_, system_.asService().account(), "", queueName);
        if (queueName.empty()) launch.request.queue = settings_.defaultQueue;
        if (launch.request.queue.empty() && !settings_.queues.empty()) launch.request.queue = settings_.queues.front();
        launch.queues = queues_;
        const std::optional<Seconds> asked = defaultWallTimeIn(launch.firstQueue(), settings_);
        const std::vector<const QueueInfo*> queues = launch.possibleQueues();
        const auto allows = [&](const QueueInfo* queue) { return !queue->walltime || asked <= queue->walltime; };
        if (queues.empty() || std::ranges::any_of(queues, allows)) return;
        fail(ErrorKind::Invalid,
             "a job that gives no time limit gets {}, but queue {} allows only {}; lower the default",
             readable(asked.value()), queues.front()->queueName, readable(queues.front()->walltime.value()));
    }

    // An admin may reserve and suspend, but a site that has named no operator_user has chosen to do without that.
    std::vector<Use> uses() const {
        using enum OperatorRight;
        const Capabilities& can = backend_.capabilities();
        const AuthSettings& auth = settings_.auth;
        const HealthSettings& health = settings_.health;
        const bool hasAdmins = !auth.admins->empty() && !settings_.operatorUser.empty();
        const bool repairs = health.mode == HealthMode::repair;
        const bool watchesCpu = health.mode != HealthMode::off && !health.off.contains(Diagnosis::NoCpuUse);
        return {{SeeAllJobs, "see other accounts' jobs", true, settings_.isSite()},
                {SeeCluster, "see the hosts and queues", true, settings_.isSite()},
                {Reserve, "make reservations", can.reservations && (hasAdmins || !auth.reservers->empty())},
                {Suspend, "suspend jobs",
                 can.operatorActions.contains(JobAction::Suspend) && (hasAdmins || !auth.suspenders->empty())},
                {CloseHosts, "close hosts, as health.mode = \"repair\" does", repairs && can.closesHosts},
                {ClearHolds, "lift the scheduler's own holds", repairs, false},
                {ReadCpuTimes, "read jobs' CPU times, so NoCpuUse is never found", watchesCpu && settings_.isSite(),
                 false}};
    }

    std::string checkRights() const {
        const std::string account = system_.asOperator().account().name;
        const std::string who = settings_.operatorUser.empty() ? account : "operator_user " + account;
        Strings failures;
        Strings warnings;
        for (const Use& use : uses()) {
            if (!use.isConfigured) continue;
            const std::optional<Status> status = backend_.checkRight(use.right);
            if (!settings_.hasOperator() &&
                (use.right == OperatorRight::Reserve || use.right == OperatorRight::Suspend)) {
                failures.push_back(fmt::format("there is no operator_user to {}", use.deed));
            } else if (!status) {
                warnings.push_back(fmt::format("the scheduler does not tell whether {} may {}", who, use.deed));
            } else if (!status->done()) {
                (use.isEssential ? failures : warnings)
                    .push_back(fmt::format("{} cannot {}: {}", who, use.deed, status->reason));
            }
        }
        if (!failures.empty()) fail(ErrorKind::Invalid, "{}", join(failures, "; "));
        if (!warnings.empty()) throw Checklist::Warning{join(warnings, "; ")};
        return who + " may do all that the settings need";
    }

    Status dryRun(Launch launch) const {
        launch.queues = queues_;
        const Submission submission = translateJob(std::move(launch), settings_, backend_.translator());
        const JobFolder folder(system_.as(submission.launch.account.name), submission.launch.paths);
        if (settings_.scriptAsFile) folder.prepare(submission.script, submission.description);
        const std::optional<Status> status = backend_.dryRun(submission);
        if (settings_.scriptAsFile) folder.remove();
        if (!status) throw Checklist::Skipped{"this scheduler has none; gridgate selftest submits real jobs"};
        return *status;
    }

    // A category or a queue may be meant for only some accounts, so it is enough that one can use it.
    std::string checkDryRuns(const Strings& accounts) const {
        std::map<std::string, Strings> refused;  // by the scheduler's words
        std::map<std::string, Status> unproved;  // by the name of the setting
        Strings passing;
        for (const std::string& name : accounts) {
            const Account account = system_.as(name).account();
            const Status status = dryRun(trialJob(settings_, account));
            if (status.verdict == Verdict::Refused) refused[status.reason].push_back(name);
            if (status.verdict != Verdict::Refused && !status.done()) passing = {status.reason};
            for (const auto& [setting, launch] : specialJobs(account)) {
                if (!unproved.contains(setting) || !unproved[setting].done()) unproved[setting] = dryRun(launch);
            }
        }
        Strings failures;
        for (const auto& [reason, names] : refused)
            failures.push_back(
                fmt::format("a plain job of {} would be refused: {}", excerpt(join(names, ", "), 300), reason));
        for (const auto& [setting, status] : unproved) {
            if (status.verdict == Verdict::Refused && !refused.contains(status.reason))
                failures.push_back(fmt::format("a job with {} would be refused: {}", setting, status.reason));
        }
        if (!failures.empty()) fail(ErrorKind::Invalid, "{}", excerpt(join(failures, "; "), 3000));
        if (!passing.empty()) throw Checklist::Warning{"jobs would have to wait: " + passing.front()};
        checkParallelJobs(system_.as(accounts.front()).account());
        return fmt::format("the scheduler would take the jobs of {}", counted(std::ssize(accounts), "account"));
    }

    // Only a warning, since a site may be for serial jobs alone.
    void checkParallelJobs(const Account& account) const {
        for (const std::optional<int64_t> hosts : {std::optional<int64_t>(), std::optional<int64_t>(1)}) {
            Launch launch = trialJob(settings_, account);
            launch.request.resources.cpus = 2;
            launch.request.resources.hosts = hosts;
            Status status;
            try {
                status = dryRun(launch);
            } catch (const Error&) {
                continue;  // the settings themselves rule such jobs out
            }
            if (status.verdict == Verdict::Refused)
                throw Checklist::Warning{fmt::format("a job of two CPUs{} would be refused: {}",
                                                     hosts ? " on one host" : "", status.reason)};
        }
    }

    Checklist& checks_;
    Backend& backend_;
    const Settings& settings_;
    System& system_;
    Strings namedQueues_;  // by categories and queue_defaults
    std::shared_ptr<const std::vector<QueueInfo>> queues_;
};

}  // namespace

void checkScheduler(Checklist& checks, Backend& backend, const Settings& settings, System& system,
                    const Strings& accounts) {
    SchedulerChecks(checks, backend, settings, system).run(accounts);
}

void checkVosTranslate(const Settings& settings) {
    const std::unique_ptr<Translator> translator = makeTranslator(settings);
    for (const auto& [name, vo] : settings.vos.get()) {
        Launch launch = trialJob(settings, {"nobody", "/", {"nogroup"}});
        launch.vo = name;
        try {
            translateJob(launch, settings, *translator);
        } catch (const Error& error) {
            fail(ErrorKind::Invalid, "vos.{}: {}", name, error.what());
        }
    }
}

Strings withdrawUnusableCategories(Settings& settings) {
    const std::unique_ptr<Translator> translator = makeTranslator(settings);
    const Account nobody{"nobody", "/", {"nogroup"}};
    try {
        translateJob(trialJob(settings, nobody), settings, *translator);
    } catch (const Error& error) {
        return {fmt::format("with these settings even a plain job is refused: {}", error.what())};
    }
    if (!translator->capabilities().jobFeatures.contains(Feature::JobCategory)) return {};
    Strings warnings;
    for (const auto& [name, options] : settings.jobCategories) {
        try {
            translateJob(trialJob(settings, nobody, name), settings, *translator);
        } catch (const Error& error) {
            if (error.problems().front().element != "JobCategory") continue;
            settings.withdrawnCategories.insert(name);
            warnings.push_back(
                fmt::format("job_categories.{} cannot work, and is not offered: {}", name, error.what()));
        }
    }
    return warnings;
}

}  // namespace gridgate
