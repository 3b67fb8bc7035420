#include "service/web/info_renderer.h"

#include "model/json.h"
#include "protocol/record_xml.h"

namespace gridgate {
namespace {

template <Record Reply>
std::string textOf(const Reply& reply, InfoFormat format) {
    if (format == InfoFormat::Json) return toJsonText(reply);
    xml::Writer out;
    protocol::writeMembers(out, reply);
    return out.finish();
}

}  // namespace

std::string InfoRenderer::renderAfresh(const InfoRequest& request) const {
    const auto& [kind, format, filter, paging] = request;
    if (paging.isAsked()) return textOf(monitor_.jobs(filter, paging), format);
    switch (kind) {
    case InfoKind::hosts: return textOf(monitor_.hosts(filter), format);
    case InfoKind::jobs: return textOf(monitor_.streamJobs(filter), format);
    case InfoKind::queues: return textOf(monitor_.queues(filter), format);
    case InfoKind::reservations: break;
    }
    return textOf(monitor_.reservations(filter), format);
}

http::SharedPiece InfoRenderer::render(const InfoRequest& request) {
    const auto afresh = [&] { return std::make_shared<const http::Piece>(renderAfresh(request)); };
    // Reservations change state with the clock alone, and are few.
    if (request.filter != InfoFilter{} || request.paging.isAsked() || request.kind == InfoKind::reservations)
        return afresh();

    Rendering& rendering = renderings_[static_cast<size_t>(request.kind)][static_cast<size_t>(request.format)];
    const std::lock_guard lock(rendering.mutex);
    std::string version = monitor_.version(request.kind != InfoKind::hosts);
    if (!rendering.text || version != rendering.version) {
        rendering.text.reset();  // or the old and the new would be in memory together
        rendering.text = afresh();
        rendering.version = std::move(version);
    }
    return rendering.text;
}

}  // namespace gridgate
