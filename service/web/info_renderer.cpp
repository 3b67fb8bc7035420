#include "service/web/info_renderer.h"

#include "model/json.h"
#include "protocol/record_xml.h"

namespace gridgate {
namespace {

template <class Info>
std::string textOf(const Listing<Info>& listing, InfoFormat format) {
    if (format == InfoFormat::Json) return toJsonText(listing);
    xml::Writer out;
    protocol::writeMembers(out, listing);
    return out.finish();
}

}  // namespace

std::string InfoRenderer::renderAfresh(InfoKind kind, InfoFormat format, const InfoFilter& filter) const {
    switch (kind) {
    case InfoKind::hosts: return textOf(monitor_.hosts(filter), format);
    case InfoKind::jobs: return textOf(monitor_.jobs(filter), format);
    case InfoKind::queues: return textOf(monitor_.queues(filter), format);
    case InfoKind::reservations: break;
    }
    return textOf(monitor_.reservations(filter), format);
}

std::shared_ptr<const std::string> InfoRenderer::render(InfoKind kind, InfoFormat format, const InfoFilter& filter) {
    const auto afresh = [&] { return std::make_shared<const std::string>(renderAfresh(kind, format, filter)); };
    // Reservations change state with the clock alone, and are few.
    if (filter != InfoFilter{} || kind == InfoKind::reservations) return afresh();

    Rendering& rendering = renderings_[static_cast<size_t>(kind)][static_cast<size_t>(format)];
    const std::lock_guard lock(rendering.mutex);
    if (std::string version = monitor_.version(kind != InfoKind::hosts); version != rendering.version) {
        rendering.text = afresh();
        rendering.version = std::move(version);
    }
    return rendering.text;
}

}  // namespace gridgate
