// The real Slurm backend and the whole core, over a fake site with one fault that passes.
#include <random>

#include "backends/catalogue.h"
#include "model/sweep_id.h"
#include "support/fake_site.h"
#include "support/property.h"
#include "support/rig.h"

namespace gridgate::test {
namespace {

class BadDay {
public:
    BadDay() {
        settings_.backend = "slurm";
        settings_.jobsDir = site.jobsDir;
        backend_ = makeBackend(settings_, site);
        restart();
        // So that the share has its marker, as it has at a site that is in use.
        accept("bob", "long", 0);
        while (!haveEnded(ids_)) round();
    }

    void restart() {
        service_.reset();
        service_ = std::make_unique<Service>(settings_, site, *backend_, store_, authenticator_);
    }

    std::string accept(const std::string& account, const std::string& queue, int64_t exitCode, int64_t members = 0) {
        const std::string description = application("<p:Argument>N</p:Argument>") + "<x:Queue>" + queue + "</x:Queue>";
        const std::string loop = fmt::format("<s:LoopInteger start='1' end='{}'/>", members);
        const std::string document =
            members > 0 ? sweepDocument(description, "//p:Argument", loop) : jobDocument(description);
        const JobPtr job = service_->intake.accept({"user:" + account, account}, xml::parse(document), "");
        for (const std::string& id : partsOf(*job)) {
            site.exitCodes[id] = exitCode;
            ids_.push_back(id);
        }
        return job->id;
    }

    void cancel(const std::string& id) {
        service_->control.cancel({id}, "on request");
        cancelled_ = id;
    }

    void round() {
        service_->dispatcher.task().runNow();
        site.tick();
        pollOnce(*service_);
        site.advance(Seconds(10));
    }

    Job job(const std::string& id) const { return *service_->jobs.find(id); }
    std::string reasonOf(const std::string& id) const {
        return service_->queries.jobs({.names = {id}}).records.at(0).reason;
    }
    const Strings& ids() const { return ids_; }

    bool haveEnded(const Strings& ids) const {
        return std::ranges::all_of(ids, [&](const std::string& id) { return job(id).isEnded(); });
    }

    bool hasEndedRightly(const std::string& id) {
        const Job ended = job(id);
        const int64_t runs = site.runs[id];
        if (id == cancelled_ && ended.outcome == Outcome::Cancelled) return runs <= 1;
        if (ended.queue == "forbidden") return ended.outcome == Outcome::Refused && runs == 0;
        const int64_t code = site.exitCodes.at(id);
        return ended.outcome == (code == 0 ? Outcome::Succeeded : Outcome::Failed) && ended.exitCode == code &&
               runs == 1;
    }

    FakeSite site;

private:
    Settings settings_;
    Store store_{site.folder / kStoreFile, "slurm"};
    std::unique_ptr<Backend> backend_;
    FixedAuthenticator authenticator_;
    std::unique_ptr<Service> service_;
    Strings ids_;
    std::string cancelled_;
};

bool isSpared(const Job& job, Fault fault, const std::string& struckJob) {
    if (fault <= Fault::AccountOverJobQuota) return job.account != FakeSite::kStruckAccount;
    if (fault == Fault::FolderHangs) return job.id != struckJob;
    if (fault == Fault::PartitionDrained) return job.queue != FakeSite::kStruckPartition;
    return fault == Fault::ListingOmits || fault == Fault::ListingRepeats || fault == Fault::SubmitTimesOutLate;
}

bool survives(int64_t seed) {
    constexpr int64_t kCallsOfAGoodDay = 130;
    std::mt19937_64 random(seed);
    const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
    const auto fault = static_cast<Fault>(below(std::ssize(namesOf(Fault{}))));
    const int64_t calls = std::array<int64_t, 5>{1, 2 + below(20), INT32_MAX, INT32_MAX, INT32_MAX}.at(below(5));
    const int64_t after = below(2) == 0 ? below(kCallsOfAGoodDay) : below(kCallsOfAGoodDay / 3);
    const int64_t restartIn = below(12);
    const int64_t cancelIn = below(6);

    BadDay day;
    day.site.struckJob = day.accept("ann", "short", 0);
    day.accept("ann", "long", 3);
    day.accept("bob", "forbidden", 0);
    day.accept("bob", "short", 0);
    const std::string unwanted = day.accept(below(2) == 0 ? "ann" : "bob", "short", 0);
    day.accept("bob", "long", 4);
    day.accept(below(2) == 0 ? "ann" : "bob", "long", 0, 3);
    day.site.plan(fault, after, calls);

    const auto complain = [&](const std::string& id, std::string_view complaint) {
        fmt::print(stderr, "{} after {} calls, for {}: a job of {} in {} {}; it ran {}, and is {}\n", nameOf(fault),
                   after, calls, day.job(id).account, day.job(id).queue, complaint, counted(day.site.runs[id], "time"),
                   summaryOf(day.job(id)));
        return false;
    };
    // The fault outlasts record_grace.
    for (int64_t round = 0; round < 12; ++round) {
        if (round == restartIn) day.restart();
        if (round == cancelIn) day.cancel(unwanted);
        day.round();
        for (const std::string& id : day.ids()) {
            const auto isNamed = [&](const std::string& other) {
                return other != id && !day.job(other).isMember() && contains(day.reasonOf(id), other);
            };
            if (std::ranges::any_of(day.ids(), isNamed)) return complain(id, "shows another job's error");
        }
    }
    for (const std::string& id : day.ids()) {
        if (isSpared(day.job(id), fault, day.site.struckJob) && !day.job(id).isEnded())
            return complain(id, "is kept waiting");
    }

    day.site.mend();
    for (int round = 0; round < 40 && (round < 3 || !day.haveEnded(day.ids())); ++round) day.round();
    for (const std::string& id : day.ids()) {
        if (!day.hasEndedRightly(id)) return complain(id, "has not ended as it should");
    }
    return true;
}

}  // namespace

TEST(noPassingFaultEndsAJobRunsItTwiceOrHoldsUpAnother) {
    CHECK(forAllSeeds(survives));
}

}  // namespace gridgate::test
