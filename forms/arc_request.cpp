#include "forms/arc_request.h"

#include "forms/arc_draft.h"
#include "forms/form.h"
#include "forms/rsl_parser.h"
#include "jsdl/credentials.h"
#include "model/encoding.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate::forms {
namespace {

constexpr size_t kMostProblems = 10;
constexpr size_t kMostNotes = 50;

struct SentJob {
    std::string text;
    std::optional<xml::Element> adl{};
};

std::vector<SentJob> jobsIn(std::string_view body, int64_t nesting) {
    std::vector<SentJob> jobs;
    const std::string text = asUnixText(body);
    if (isXrsl(text)) {
        for (const std::string_view each : splitRsl(text)) jobs.push_back({std::string(each)});
        return jobs;
    }
    xml::Element root = xml::parse(body, {.nesting = nesting});
    if (root.name != "ActivityDescriptions") return {{text, std::move(root)}};
    if (root.children.empty()) root.reject("has no ActivityDescription");
    for (xml::Element& each : root.children) jobs.push_back({std::string(trim(xml::serialise(each))), std::move(each)});
    return jobs;
}

xml::Element elementFor(const ArcDetails& details, const JobDraft& draft, const std::string& text) {
    xml::Element element = newElement("gg:ArcDetails");
    const auto add = [&](std::string_view name, const std::string& value) {
        element.children.push_back(newElement(name, wellFormed(value)));
    };
    // Credentials are encrypted, and erased when the job ends. A copy of them in the text would be neither.
    xml::Element copy = draft.document();
    add("gg:Original",
        jsdl::maskCredentials(copy) ? "The description is not kept, since its URLs have credentials.\n" : text);
    std::set<std::string> noted;
    for (const Problem& note : draft.notes()) {
        if (noted.size() < kMostNotes && noted.insert(note.message).second) add("gg:Note", note.message);
    }
    if (details.restarts > 0) add("gg:Restarts", std::to_string(details.restarts));
    if (!details.logFolder.empty()) add("gg:LogFolder", details.logFolder);
    for (const std::string& name : details.outputs) add("gg:NamedOutput", name);
    return element;
}

void useJob(const SentJob& sent, const ArcTerms& terms, const jsdl::Batch::Use& use) {
    JobDraft draft(JobEditor(), {.ignored = terms.ignored, .areTheSites = true});
    ArcDraft job(draft, Author::Broker);
    if (sent.adl) {
        readAdl(*sent.adl, job);
    } else {
        readXrsl(sent.text, job);
    }
    job.finish();
    draft.finish();
    std::vector<Problem> problems = draft.problems();
    problems.resize(std::min(problems.size(), kMostProblems));
    if (!problems.empty()) throw Error(ErrorKind::Unsupported, problems);

    if (!draft.has("Queue") && !terms.queue.empty()) draft.set("Queue", terms.queue);
    if (!draft.has("Delegation") && !terms.delegation.empty()) draft.set("Delegation", terms.delegation);
    draft.addExtension(elementFor(job.details(), draft, sent.text));
    try {
        use(draft.document());
    } catch (const Error& error) {
        for (const Problem& each : error.problems()) problems.push_back(draft.reworded(each));
        throw Error(error.kind(), problems);
    }
}

}  // namespace

bool isArcRequest(std::string_view body) {
    const std::string text = asUnixText(body);
    return isXrsl(text) || trim(text).starts_with('<');
}

jsdl::Batch readArcRequest(std::string_view body, ArcTerms terms) {
    const auto jobs = std::make_shared<const std::vector<SentJob>>(jobsIn(body, terms.nesting));
    if (std::ssize(*jobs) > jsdl::kLargestBatch)
        fail(ErrorKind::TooLarge, "a request may have at most {} jobs", jsdl::kLargestBatch);
    return {std::ssize(*jobs), [jobs, terms = std::move(terms)](int64_t place, const jsdl::Batch::Use& use) {
                useJob(jobs->at(place), terms, use);
            }};
}

}  // namespace gridgate::forms
