#include "service/jobs/job_documents.h"

#include "backends/site_rules.h"
#include "jsdl/credentials.h"
#include "jsdl/job_definition.h"
#include "xml/parser.h"

namespace gridgate {

xml::Element JobDocuments::definitionOf(const Job& job) {
    if (const std::optional<MemberId> member = job.member()) return sweep(member->sweep)->member(member->number);
    return xml::parse(store_.jobDocument(job.id), xml::kNoLimits);
}

JobRequest JobDocuments::requestOf(const Job& job) {
    JobRequest request = jsdl::read(definitionOf(job), settings_.ignoredNamespaces);
    if (request.startTime) request.reservation = job.reservation;
    return request;
}

JobRequest JobDocuments::shownRequestOf(const Job& job) {
    xml::Element definition = job.isSweep() ? sweep(job.id)->member(numbersOf(job).first()) : definitionOf(job);
    return jsdl::read(jsdl::withoutCredentials(std::move(definition)), settings_.ignoredNamespaces);
}

std::vector<StagedFile> JobDocuments::stagedFilesOf(const Job& job) {
    JobRequest request = requestOf(job);
    placeStagedFiles(request, settings_);
    return std::move(request.staging);
}

// Keeps the few most recently used, since a sweep's members come one after another.
std::shared_ptr<const jsdl::Sweep> JobDocuments::sweep(const std::string& id) {
    constexpr size_t kMostKept = 16;
    const Lock lock(mutex_);
    const auto found = std::ranges::find_if(recent_, [&](const auto& each) { return each.first == id; });
    if (found != recent_.end()) {
        recent_.splice(recent_.begin(), recent_, found);
    } else {
        recent_.emplace_front(id, std::make_shared<const jsdl::Sweep>(
                                      xml::parse(store_.jobDocument(id), xml::kNoLimits), settings_.ignoredNamespaces));
        if (recent_.size() > kMostKept) recent_.pop_back();
    }
    return recent_.front().second;
}

}  // namespace gridgate
