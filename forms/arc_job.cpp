#include "forms/arc_job.h"

#include "forms/arc_draft.h"
#include "model/encoding.h"
#include "xml/parser.h"

namespace gridgate::forms {
// No script has & after its first comments, so that is xRSL whose comments are miswritten.
bool isXrsl(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') || text.starts_with('(')) return true;
    while (text.starts_with('#')) text = trim(text.substr(std::min(text.find('\n'), text.size())));
    return text.starts_with('&');
}

bool isArcJob(std::string_view bytes) {
    const std::string text = asUnixText(bytes);
    if (isXrsl(text)) return true;
    try {
        return contains(text, "ActivityDescription") && xml::parse(bytes).name.starts_with("ActivityDescription");
    } catch (const Error&) {
        return false;  // the reader of JSDL will say what is wrong with the XML
    }
}

ArcJob readArcJob(std::string_view bytes, DraftTerms terms) {
    auto draft = std::make_unique<JobDraft>(JobEditor(), std::move(terms));
    ArcDraft job(*draft, Author::User);
    if (const std::string text = asUnixText(bytes); isXrsl(text)) {
        readXrsl(text, job);
    } else {
        readAdl(xml::parse(bytes), job);
    }
    std::vector<Upload> uploads = job.finish();
    return {std::move(draft), std::move(uploads)};
}

}  // namespace gridgate::forms
