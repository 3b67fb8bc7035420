#include "forms/arc_job.h"

#include "forms/arc_draft.h"
#include "model/encoding.h"
#include "xml/parser.h"

namespace gridgate::forms {
namespace {

// No script has & after its first comments, so that is xRSL whose comments are miswritten.
bool isXrsl(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') || text.starts_with('(')) return true;
    while (text.starts_with('#')) text = trim(text.substr(std::min(text.find('\n'), text.size())));
    return text.starts_with('&');
}

std::string textOf(std::string_view bytes) {
    const std::string saved(withoutByteOrderMark(fromMarkedUtf16(bytes)));
    std::string text;
    for (size_t i = 0; i < saved.size(); ++i) {
        if (saved.compare(i, 2, "\r\n") != 0) text += saved[i] == '\r' ? '\n' : saved[i];
    }
    return text;
}

}  // namespace

bool isArcJob(std::string_view bytes) {
    const std::string text = textOf(bytes);
    if (isXrsl(text)) return true;
    try {
        return contains(text, "ActivityDescription") && xml::parse(bytes).name.starts_with("ActivityDescription");
    } catch (const Error&) {
        return false;  // the reader of JSDL will say what is wrong with the XML
    }
}

ArcJob readArcJob(std::string_view bytes, DraftTerms terms) {
    auto draft = std::make_unique<JobDraft>(JobEditor(), std::move(terms));
    ArcDraft job(*draft);
    if (const std::string text = textOf(bytes); isXrsl(text)) {
        readXrsl(text, job);
    } else {
        readAdl(xml::parse(bytes), job);
    }
    std::vector<Upload> uploads = job.finish();
    return {std::move(draft), std::move(uploads)};
}

}  // namespace gridgate::forms
