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

JobStream keptTo(Edition edition, JobStream jobs) {
    if (edition >= Edition::Third) return jobs;
    jobs.records.forEach = [edition, each = std::move(jobs.records.forEach)](const Streamed<JobInfo>::Visit& visit) {
        each([&](JobInfo job) {
            keepTo(edition, job);
            visit(job);
        });
    };
    return jobs;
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

std::string InfoRenderer::renderAfresh(const Caller& viewer, const ListRequest& request) const {
    const auto& [kind, format, filter, paging, edition] = request;
    switch (kind) {
    case InfoKind::hosts: {
        Listing<HostInfo> hosts = queries_.hosts(filter, viewer);
        for (HostInfo& host : hosts.records) keepTo(edition, host);
        return textOf(hosts, format);
    }
    case InfoKind::jobs: return textOf(keptTo(edition, queries_.streamJobs(filter, viewer)), format);
    case InfoKind::queues: return textOf(queries_.queues(filter, viewer), format);
    case InfoKind::reservations: break;
    }
    Listing<ReservationInfo> reservations = queries_.reservations(filter, viewer);
    for (ReservationInfo& each : reservations.records) keepTo(edition, each);
    return textOf(reservations, format);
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

SharedTextPtr InfoRenderer::render(const Caller& viewer, const ListRequest& request) {
    if (request.paging.isAsked()) return render(queries_.jobPage(request.filter, request.paging, viewer), request);
    const auto afresh = [&] { return std::make_shared<const SharedText>(renderAfresh(viewer, request)); };
    // Reservations change state with the clock alone, and are few.
    if (request.filter != InfoFilter{} || request.kind == InfoKind::reservations) return afresh();

    const std::shared_ptr<Rendering> held = renderingFor(viewer, request);
    Rendering& rendering = *held;
    const Lock lock(rendering.mutex);
    std::string version = queries_.version(request.kind != InfoKind::hosts);
    if (!rendering.text || version != rendering.version) {
        rendering.text.reset();  // or the old and the new would be in memory together
        rendering.text = afresh();
        rendering.version = std::move(version);
    }
    return rendering.text;
}

}  // namespace gridgate::api
