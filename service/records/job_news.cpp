#include "service/records/job_news.h"

#include "model/json.h"

namespace gridgate {

const std::string& JobNews::jsonFor(const Caller& viewer) const {
    Text& text = texts_.at(viewer.seesIdentities() ? 1 : 0);
    std::call_once(text.rendering, [&] { text.json = toJson(viewer.shown(job)).dump(); });
    return text.json;
}

}  // namespace gridgate
