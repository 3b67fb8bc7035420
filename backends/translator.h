// The pure half of a backend: what its scheduler can do, and requests in that scheduler's syntax.
// It needs no scheduler, and threads may share it.
#pragma once

#include "backends/job_folder.h"
#include "model/account.h"
#include "model/info.h"
#include "model/job_request.h"
#include "model/reservation_request.h"
#include "model/states.h"
#include "model/sweep_id.h"

namespace gridgate {

// When a scheduler reserves whole hosts, although a few slots were asked for.
enum class WholeHosts { Never, IfChosen, Always };

struct ReservationAbility {
    Features features{};
    Seconds step{1};    // starts and lengths are multiples of this
    Seconds lead{0};    // how far ahead "as soon as possible" is
    Seconds period{1};  // what has ended keeps its slots until a multiple of this
    Seconds shortest{1};
    Seconds overrun{1};                         // a job is taken to keep its slots this long past its time limit
    WholeHosts wholeHosts = WholeHosts::Never;  // IfChosen is for a request that says what the hosts must be like
    bool pinsCpus = false;     // it holds particular CPUs, and the scheduler lets a change take another's
    bool booksMemory = false;  // if not, memory only chooses hosts
    bool takesQueue = false;   // if not, gridgate names the queue's hosts
    bool isAQueue = false;     // so its jobs can be in no other
    bool canRemake = false;    // it gets the same id if it is removed and ordered again
};

// The names of some native options. Where a job has one of these, the site's default for the same thing gives way.
struct NativeNames {
    std::string queue{};  // a JobCategory may have this one, which then stands for a Queue
    Strings project{};
    Strings memory{};
    Strings wallTime{};
    Strings placement{};  // how many CPUs or hosts, or which

    // Whole options, in which {} stands for the value. Each is empty if the scheduler has no such option.
    std::string qos{};
    std::string megabytesPerCpu{};  // for a job whose native options decide how many CPUs it has
};

struct GpuAbility {
    bool countsByHost = false;          // so a job with GPUs is put on one host, if it does not say and fits on one
    bool mayHideGpus = false;           // a list of hosts without GPUs does not prove that there are none
    bool takesAWordOfTheModel = false;  // "a100" selects an "NVIDIA A100-SXM4-40GB"
};

struct Capabilities {
    std::string name{};
    Features jobFeatures{};
    std::set<JobAction> actions{};
    std::set<JobAction> operatorActions{};  // those of them that the scheduler keeps from a job's owner
    std::optional<ReservationAbility> reservations{};
    bool reportsTimeOuts = true;  // if not, the wrapper leaves signs of life, from which the service works them out
    bool isEmbedded = false;      // it answers from memory, and its jobs see the same files at the same moment
    bool needsHostList = false;   // to honour CandidateHosts, CPUArchitecture and OperatingSystem
    bool hasArrays = false;
    bool holdsTasks = true;      // if not, a task cannot yield either, so a Rerunnable job goes alone
    bool groupsThreads = false;  // each process's CPUs are on one host, however the job is spread
    bool spansHosts = true;      // one job can have several
    bool suspendedKeepSlots = true;
    bool timesJobsInMinutes = false;  // it drops the seconds of their starts and ends
    bool closesHosts = false;
    bool notesOnHosts = false;          // the note that a host was closed with comes back in its Reason
    bool takesQueueLists = false;       // if not, a job goes to the first queue of its list
    bool spreadTasksNeedIndex = false;  // a task on several hosts needs its true array index, so that cannot be hidden
    GpuAbility gpus{};
    NativeNames nativeNames{};
};

// The scheduler's hosts as last listed. Null when there is no list, as in a translation with no service.
using KnownHosts = std::shared_ptr<const std::vector<HostInfo>>;

// One line in the scheduler's own syntax.
struct NativeOption {
    enum class Source { JobCategory, NativeSpecification, Qos, SiteDefault };

    Source source;
    std::string text;

    // A default is left out where the job has set the same. Any other option that repeats one is refused.
    bool isDefault() const { return source == Source::SiteDefault; }

    // The element or setting that an error is about.
    std::string element() const {
        constexpr const char* kElements[] = {"JobCategory", "NativeSpecification", "Qos", "default_options"};
        return kElements[static_cast<size_t>(source)];
    }

    bool isTheSites() const { return source == Source::JobCategory || isDefault(); }
};

// A job on its way to the scheduler. A translator sees it after the site's rules have been applied.
struct Launch {
    std::string id{};  // the job's tag: the activity's id, or the text of an ArrayTag
    Account account{};
    JobPaths paths{};
    JobRequest request{};
    KnownHosts hosts{};
    std::vector<NativeOption> nativeOptions{};  // the site's defaults come last
    std::vector<Launch> tasks{};                // of an array. They all ask the same, and `request` is the first one's.

    // What the service knows besides the hosts, for the site's rules.
    std::shared_ptr<const std::vector<QueueInfo>> queues{};
    std::vector<HostSlots> reservedSlots{};  // of the job's reservation
    std::string vo{};
    Path delegation{};  // the folder in which its owner's delegated credentials are, if there are any when it starts

    bool isArray() const { return !tasks.empty(); }
    bool isMerged() const { return isArray() && !MemberId::isOne(tasks.front().id); }  // its tasks are single jobs

    // Those of `queues` that the job names, or else the scheduler's default one.
    std::vector<const QueueInfo*> possibleQueues() const {
        const Strings named = queuesIn(request.queue);
        std::vector<const QueueInfo*> possible;
        if (!queues) return possible;
        for (const QueueInfo& queue : *queues) {
            if (named.empty() ? queue.isDefault.value_or(false) : isAmong(queue.queueName, named))
                possible.push_back(&queue);
        }
        return possible;
    }

    // The first that the job names, or else the scheduler's default one. Empty if that is not known.
    std::string firstQueue() const {
        if (!request.queue.empty()) return firstQueueIn(request.queue);
        const std::vector<const QueueInfo*> usual = possibleQueues();
        return usual.empty() ? "" : usual.back()->queueName;
    }
};

// One attempt at a reservation, at a definite time and size.
struct ReservationOrder {
    std::string tag{};
    Account account{};
    ReservationRequest request{};
    Interval window{};
    std::optional<int64_t> slots{};  // with or without the additional ones; absent for whole hosts
    KnownHosts hosts{};
};

// A change to a reservation that exists. `order` has all that it is to be.
struct Alteration {
    ReservationInfo present{};
    ReservationOrder order{};
    bool resizes = false;
    bool changesUsers = false;

    bool movesStart() const { return present.startTime != order.window.start; }
    bool movesEnd() const { return present.endTime != order.window.end; }
};

struct ChangeCommand {
    Strings arguments{};
    std::string zone{};  // its TZ, if that is not the usual one
};

// Each translation throws an Error that names the element which it cannot honour.
class Translator {
public:
    virtual ~Translator() = default;

    virtual const Capabilities& capabilities() const = 0;

    // The wrapper script, with any directives.
    virtual std::string jobScript(const Launch& launch) const = 0;

    // For a scheduler that takes no directives: the file that is submitted, and that names the script.
    virtual std::string jobDescription(const Launch& /*launch*/) const { return ""; }

    // For people: the command on one line, then any file that it names.
    virtual std::string reservationText(const ReservationOrder& order) const = 0;

    // The commands that make a change, in order. An embedded backend has none.
    virtual std::vector<ChangeCommand> changeCommands(const Alteration& alteration) const;
};

}  // namespace gridgate
