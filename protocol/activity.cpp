#include "protocol/activity.h"

#include "protocol/record_xml.h"

namespace gridgate::protocol {
namespace {

void forEachStatusMember(auto& job, auto&& visit) {
    visit("SubState", job.subState);
    visit("Outcome", job.outcome);
    visit("ExitCode", job.exitCode);
    visit("Signal", job.signal);
    visit("Reason", job.reason);
}

}  // namespace

void writeReference(xml::Writer& out, std::string_view name, std::string_view address) {
    out.open(name).leaf("wsa:Address", address).close();
}

std::string activityAddress(std::string_view serviceUrl, std::string_view id) {
    if (serviceUrl.ends_with('/')) serviceUrl.remove_suffix(1);
    return fmt::format("{}/activities/{}", serviceUrl, id);
}

std::string activityId(std::string_view address) {
    return std::string(address.substr(address.rfind('/') + 1));
}

void writeActivityStatus(xml::Writer& out, const JobInfo& job) {
    out.open("bes:ActivityStatus").attribute("state", nameOf(job.activityState.value()));
    forEachStatusMember(job,
                        [&](const std::string& name, const auto& member) { writeMember(out, "ctl:" + name, member); });
    out.close();
}

}  // namespace gridgate::protocol
