// The Info lists as text. An unfiltered list is rendered once for each state of the data and each view of it, however
// many clients ask. Threads may share it.
#pragma once

#include "service/records/caller.h"
#include "system/mutex.h"
#include "system/shared_text.h"

namespace gridgate {
class InfoQueries;
}

namespace gridgate::api {

GRIDGATE_NAMED_ENUM(InfoKind, hosts, jobs, queues, reservations)

enum class InfoFormat {
    Xml,  // the content of the SOAP response element
    Json,
};

// A client that was generated from an older WSDL fails on a member that it does not know. So each release that adds
// members has an edition, and a list has no members from a later edition than the one that is asked for.
enum class Edition {
    First,
    Second,  // adds Diagnosis
    Third,   // adds HostInfo's members from Features on, JobInfo's from Project on, and ReservationInfo's from Queue on
};

void keepTo(Edition edition, ReservationInfo& reservation);

struct ListRequest {
    InfoKind kind;
    InfoFormat format;
    InfoFilter filter{};
    Paging paging{};  // for jobs only
    Edition edition = Edition::Third;
};

// A list's text. One of jobs that is too long to be held in memory is made while it is sent.
struct ListText {
    SharedTextPtr start;                                 // all of it, unless there is a rest
    std::function<std::optional<std::string>()> rest{};  // gives nothing at the end, and may throw Error
};

class InfoRenderer {
public:
    explicit InfoRenderer(const InfoQueries& queries) : queries_(queries) {}

    // Throws Error as InfoQueries does.
    ListText render(const Caller& viewer, const ListRequest& request);

    // A page that has been read already.
    static SharedTextPtr render(JobPage page, const ListRequest& request);

private:
    struct Rendering {
        Mutex mutex;  // held while it is rendered, so that other callers wait for the result
        std::string version GUARDED_BY(mutex);
        SharedTextPtr text GUARDED_BY(mutex);
    };

    using Key = std::tuple<InfoKind, InfoFormat, std::string, std::string, Role,
                           Edition>;  // with a user's identity and account

    std::shared_ptr<Rendering> renderingFor(const Caller& viewer, const ListRequest& request);
    ListText renderAfresh(const Caller& viewer, const ListRequest& request) const;

    const InfoQueries& queries_;
    Mutex mutex_;
    std::map<Key, std::shared_ptr<Rendering>> renderings_ GUARDED_BY(mutex_);
};

}  // namespace gridgate::api
