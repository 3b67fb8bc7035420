#include "service/intake/rerun.h"

#include "jsdl/credentials.h"
#include "jsdl/job_references.h"
#include "jsdl/namespaces.h"

namespace gridgate {
namespace {

xml::Element extension(std::string_view name, const std::string& text) {
    xml::Element element;
    element.uri = jsdl::kExtensions;
    element.name = element.qualifiedName = name;
    element.text = text;
    element.scope = std::make_shared<xml::Scope>(xml::Scope{{{"", element.uri}}, nullptr});
    return element;
}

// Empty for a job that is no sweep.
std::set<int64_t> membersToRerun(const JobTable& jobs, const Job& earlier, bool onlyFailed) {
    if (!earlier.isEnded())
        fail(ErrorKind::WrongState, "it is {}; cancel it, or wait for its end", nameOf(earlier.subState));
    if (onlyFailed && earlier.outcome == Outcome::Succeeded) fail(ErrorKind::WrongState, "none of it has failed");
    std::set<int64_t> numbers;
    for (const std::string& id : partsOf(earlier)) {
        const JobPtr job = jobs.find(id);
        if (job && job->isMember() && (!onlyFailed || job->outcome != Outcome::Succeeded))
            numbers.insert(job->member().value().number);
    }
    return numbers;
}

// One of the runs that together stand for a job now. There are several where only some members of a sweep were rerun.
struct PresentRun {
    JobPtr run;
    int64_t parts = 0;      // how many of its members no later run has replaced
    Strings unsucceeded{};  // those of them that have failed, or may yet

    bool isPartlyReplaced() const { return parts < std::ssize(partsOf(*run)); }
};

// Oldest first. Empty if the job is unknown.
std::vector<PresentRun> presentRunsOf(const JobTable& jobs, const std::string& id) {
    const JobPtr first = jobs.find(id);
    std::map<int64_t, PresentRun> bySequence;
    for (const std::string& partId : first ? partsOf(*first) : Strings()) {
        JobPtr part = jobs.find(partId);
        if (!part) continue;
        while (JobPtr next = jobs.findRerunOf(part->id)) part = std::move(next);
        const JobPtr run = first->isSweep() ? jobs.find(part->wholeId()) : part;
        if (!run) continue;
        PresentRun& present = bySequence.try_emplace(run->sequence, PresentRun{run}).first->second;
        ++present.parts;
        if (part->outcome != Outcome::Succeeded) present.unsucceeded.push_back(part->id);
    }
    std::vector<PresentRun> runs;
    runs.reserve(bySequence.size());
    for (auto& [sequence, present] : bySequence) runs.push_back(std::move(present));
    return runs;
}

// Elements are added only at the end, so a sweep's XPath finds what it did before.
void followReruns(const JobTable& jobs, xml::Element& description) {
    std::set<std::string> mayFail;
    for (const xml::Element& child : description.children) {
        if (child.name == "AfterAny") mayFail.insert(jsdl::jobNamedIn(child).value_or(""));
    }
    std::vector<xml::Element> added;
    for (xml::Element& child : description.children) {
        const std::optional<std::string> id = jsdl::jobNamedIn(child);
        const std::vector<PresentRun> runs = id ? presentRunsOf(jobs, *id) : std::vector<PresentRun>();
        const bool needsSuccess = id && child.name != "AfterAny" && (child.name == "After" || !mayFail.contains(*id));
        const xml::Element original = runs.size() > 1 ? child : xml::Element();
        for (const PresentRun& present : runs) {
            xml::Element& named = &present == &runs.front() ? child : added.emplace_back(original);
            jsdl::renameJobIn(named, present.run->id);
            if (!present.isPartlyReplaced()) continue;
            // Its replaced members may have failed, so only the others are asked to succeed.
            if (named.name == "After") named = extension("AfterAny", present.run->id);
            if (named.name == "DataStaging") added.push_back(extension("AfterAny", present.run->id));
            for (const std::string& member : needsSuccess ? present.unsucceeded : Strings())
                added.push_back(extension("After", member));
        }
    }
    std::ranges::move(added, std::back_inserter(description.children));
}

}  // namespace

xml::Element documentForRerun(const JobTable& jobs, JobDocuments& documents, const Job& earlier, bool onlyFailed) {
    const std::set<int64_t> members = membersToRerun(jobs, earlier, onlyFailed);
    const JobPtr whole = jobs.find(earlier.wholeId());
    if (!whole || whole->isDeleting) fail(ErrorKind::WrongState, "it is being deleted");
    xml::Element definition = documents.definitionOf(*whole);
    if (xml::Element copy = definition; jsdl::maskCredentials(copy))
        fail(ErrorKind::Unsupported,
             "it had credentials for its files, which are erased when a job ends; submit it again");

    xml::Element& description = *std::ranges::find(definition.children, "JobDescription", &xml::Element::name);
    std::erase_if(description.children, [](const xml::Element& each) {
        return each.is(jsdl::kExtensions, "Members") || each.is(jsdl::kExtensions, "StartTime");
    });
    for (xml::Element& each : description.children) {
        if (each.is(jsdl::kExtensions, "Hold")) each.text = "false";
    }
    followReruns(jobs, description);
    if (!members.empty()) description.children.push_back(extension("Members", MemberNumbers::of(members).text()));
    return definition;
}

Strings runsUpTo(const JobTable& jobs, const std::string& id) {
    Strings ids;
    for (JobPtr run = id.empty() ? nullptr : jobs.find(id); run; run = jobs.find(run->rerunOf()))
        ids.push_back(run->id);
    return ids;
}

}  // namespace gridgate
