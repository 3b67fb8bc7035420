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

JobStream withoutDiagnosis(JobStream jobs) {
    jobs.records.forEach = [each = std::move(jobs.records.forEach)](const Streamed<JobInfo>::Visit& visit) {
        each([&](JobInfo job) {
            job.diagnosis.clear();
            visit(job);
        });
    };
    return jobs;
}

}  // namespace

std::string InfoRenderer::renderAfresh(const Caller& viewer, const ListRequest& request) const {
    const auto& [kind, format, filter, paging, withDiagnosis] = request;
    if (paging.isAsked()) {
        JobPage page = queries_.jobPage(filter, paging, viewer);
        for (JobInfo& job : page.listing.records) {
            if (!withDiagnosis) job.diagnosis.clear();
        }
        return textOf(page, format);
    }
    switch (kind) {
    case InfoKind::hosts: return textOf(queries_.hosts(filter, viewer), format);
    case InfoKind::jobs: {
        JobStream jobs = queries_.streamJobs(filter, viewer);
        return textOf(withDiagnosis ? jobs : withoutDiagnosis(jobs), format);
    }
    case InfoKind::queues: return textOf(queries_.queues(filter, viewer), format);
    case InfoKind::reservations: break;
    }
    return textOf(queries_.reservations(filter, viewer), format);
}

std::shared_ptr<InfoRenderer::Rendering> InfoRenderer::renderingFor(const Caller& viewer, const ListRequest& request) {
    constexpr size_t kMostKept = 64;
    const Caller& view = viewer.seesAll() ? Caller::theService() : viewer;
    const Lock lock(mutex_);
    if (renderings_.size() > kMostKept)
        std::erase_if(renderings_, [](const auto& entry) { return !std::get<2>(entry.first).empty(); });
    std::shared_ptr<Rendering>& rendering =
        renderings_[{request.kind, request.format, view.identity, view.account, request.withDiagnosis}];
    if (!rendering) rendering = std::make_shared<Rendering>();
    return rendering;
}

SharedTextPtr InfoRenderer::render(const Caller& viewer, const ListRequest& request) {
    const auto afresh = [&] { return std::make_shared<const SharedText>(renderAfresh(viewer, request)); };
    // Reservations change state with the clock alone, and are few.
    if (request.filter != InfoFilter{} || request.paging.isAsked() || request.kind == InfoKind::reservations)
        return afresh();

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
