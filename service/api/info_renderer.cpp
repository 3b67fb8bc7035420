#include "service/api/info_renderer.h"

#include "model/json.h"
#include "protocol/record_xml.h"
#include "service/views/info_queries.h"

namespace gridgate::api {
namespace {

template <Record Reply>
std::string textOf(const Reply& reply, InfoFormat format) {
    if (format == InfoFormat::Json) return toJsonText(reply);
    xml::Writer out;
    protocol::writeMembers(out, reply);
    return out.finish();
}

void keepTo(Edition edition, HostInfo& host) {
    if (edition >= Edition::Third) return;
    host.features.clear();
    host.gpus.clear();
}

void keepTo(Edition edition, JobInfo& job) {
    if (edition >= Edition::Third) return;
    const std::string_view firstUnknown = edition == Edition::First ? "Diagnosis" : "Project";
    bool isUnknown = false;
    JobInfo::members(job, [&](std::string_view name, auto& member) {
        isUnknown = isUnknown || name == firstUnknown;
        if (isUnknown) member = {};
    });
}

ListText wholeText(std::string text) {
    return {std::make_shared<const SharedText>(std::move(text))};
}

// The text of a list of jobs, in pieces.
class JobListText {
public:
    JobListText(JobStream jobs, const ListRequest& request)
        : jobs_(std::move(jobs)), format_(request.format), edition_(request.edition) {}

    bool isAtEnd() const { return isAtEnd_; }

    // At least that many bytes, unless it is the last piece. The jobs are the list's last member.
    std::string next(size_t bytes) {
        const std::string_view closing = format_ == InfoFormat::Json ? "]}\n" : "";
        std::string text;
        if (!std::exchange(hasBegun_, true)) {
            text = textOf(jobs_.heading, format_);
            text.erase(text.rfind(closing));
        }
        while (text.size() < bytes && !isAtEnd_) {
            std::optional<JobInfo> job = jobs_.next();
            isAtEnd_ = !job;
            if (job) add(text, std::move(*job));
        }
        if (isAtEnd_) text += closing;
        return text;
    }

private:
    void add(std::string& text, JobInfo job) {
        keepTo(edition_, job);
        if (format_ == InfoFormat::Json) return appendJson(text.append(std::exchange(hasJobs_, true) ? "," : ""), job);
        xml::Writer out;
        protocol::writeMember(out, JobInfo::kName, job);
        text += out.finish();
    }

    JobStream jobs_;
    InfoFormat format_;
    Edition edition_;
    bool hasBegun_ = false;
    bool hasJobs_ = false;
    bool isAtEnd_ = false;
};

ListText textOfJobs(JobStream jobs, const ListRequest& request) {
    constexpr size_t kLongestHeld = 16 * kMiB;
    constexpr size_t kPiece = 256 * kKiB;
    const auto text = std::make_shared<JobListText>(std::move(jobs), request);
    ListText list = wholeText(text->next(kLongestHeld));
    if (!text->isAtEnd())
        list.rest = [text] { return text->isAtEnd() ? std::nullopt : std::optional(text->next(kPiece)); };
    return list;
}

}  // namespace

SharedTextPtr InfoRenderer::render(JobPage page, const ListRequest& request) {
    for (JobInfo& job : page.listing.records) keepTo(request.edition, job);
    return std::make_shared<const SharedText>(textOf(page, request.format));
}

void keepTo(Edition edition, ReservationInfo& reservation) {
    bool isUnknown = false;
    ReservationInfo::members(reservation, [&](std::string_view name, auto& member) {
        isUnknown = isUnknown || (name == "Queue" && edition < Edition::Third);
        if (isUnknown) member = {};
    });
}

ListText InfoRenderer::renderAfresh(const Caller& viewer, const ListRequest& request) const {
    const auto& [kind, format, filter, paging, edition] = request;
    switch (kind) {
    case InfoKind::hosts: {
        Listing<HostInfo> hosts = queries_.hosts(filter, viewer);
        for (HostInfo& host : hosts.records) keepTo(edition, host);
        return wholeText(textOf(hosts, format));
    }
    case InfoKind::jobs: return textOfJobs(queries_.streamJobs(filter, viewer), request);
    case InfoKind::queues: return wholeText(textOf(queries_.queues(filter, viewer), format));
    case InfoKind::reservations: break;
    }
    Listing<ReservationInfo> reservations = queries_.reservations(filter, viewer);
    for (ReservationInfo& each : reservations.records) keepTo(edition, each);
    return wholeText(textOf(reservations, format));
}

std::shared_ptr<InfoRenderer::Rendering> InfoRenderer::renderingFor(const Caller& viewer, const ListRequest& request) {
    constexpr size_t kMostKept = 64;
    const Caller& view = viewer.seesAll() ? Caller::theService() : viewer;
    const Lock lock(mutex_);
    if (renderings_.size() > kMostKept)
        std::erase_if(renderings_, [](const auto& entry) { return !std::get<2>(entry.first).empty(); });
    std::shared_ptr<Rendering>& rendering =
        renderings_[{request.kind, request.format, view.identity, view.account, viewer.role, request.edition}];
    if (!rendering) rendering = std::make_shared<Rendering>();
    return rendering;
}

ListText InfoRenderer::render(const Caller& viewer, const ListRequest& request) {
    if (request.paging.isAsked()) return {render(queries_.jobPage(request.filter, request.paging, viewer), request)};
    // Reservations change state with the clock alone, and are few.
    if (request.filter != InfoFilter{} || request.kind == InfoKind::reservations) return renderAfresh(viewer, request);

    const std::shared_ptr<Rendering> held = renderingFor(viewer, request);
    Rendering& rendering = *held;
    const Lock lock(rendering.mutex);
    std::string version = queries_.version(request.kind != InfoKind::hosts);
    if (!rendering.text || version != rendering.version) {
        rendering.text.reset();  // or the old and the new would be in memory together
        ListText list = renderAfresh(viewer, request);
        if (list.rest) return list;
        rendering.text = std::move(list.start);
        rendering.version = std::move(version);
    }
    return {rendering.text};
}

}  // namespace gridgate::api
