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

// The runs that together stand for the job now, oldest first. There are several where only some members of a sweep have
// been rerun.
Strings presentRunsOf(const JobTable& jobs, const std::string& id) {
    Strings runs = {id};
    for (JobPtr run = jobs.find(id); run;) {
        const JobPtr next = jobs.findRerunOf(run->id);
        if (next && next->size >= run->size) runs.pop_back();
        if (next) runs.push_back(next->id);
        run = next;
    }
    return runs;
}

// Elements are added only at the end, so a sweep's XPath finds what it did before.
void followReruns(const JobTable& jobs, xml::Element& description) {
    std::vector<xml::Element> added;
    for (xml::Element& child : description.children) {
        const std::optional<std::string> id = jsdl::jobNamedIn(child);
        if (!id) continue;
        const Strings runs = presentRunsOf(jobs, *id);
        const bool isInput = child.name == "DataStaging";
        jsdl::renameJobIn(child, isInput ? runs.front() : runs.back());
        for (size_t i = 1; i < runs.size(); ++i) {
            added.push_back(extension("AfterAny", runs[i - 1]));
            if (isInput) jsdl::renameJobIn(added.emplace_back(child), runs[i]);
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
    std::erase_if(description.children, [](const xml::Element& each) { return each.is(jsdl::kExtensions, "Members"); });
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
