#include "service/api/operations.h"

namespace gridgate::api {
namespace {

struct Requirement {
    Operation operation;
    Right right;
    std::optional<Right> further{};
};

constexpr Requirement kRequirements[] = {
    {Operation::CreateActivity, Right::Create},
    {Operation::RerunActivity, Right::Create},
    {Operation::Translate, Right::Create},
    {Operation::EstimateStart, Right::Create},
    {Operation::GetActivityStatuses, Right::Read},
    {Operation::GetActivityDocuments, Right::Read},
    {Operation::WaitForActivities, Right::Read},
    {Operation::TerminateActivities, Right::Cancel},
    {Operation::DeleteActivities, Right::Cancel},
    {Operation::HoldActivities, Right::Modify},
    {Operation::ReleaseActivities, Right::Modify},
    {Operation::SuspendActivities, Right::Modify},
    {Operation::ResumeActivities, Right::Modify},
    {Operation::YieldActivities, Right::Modify},
    {Operation::ReadFile, Right::Read, Right::ReadFiles},
    {Operation::ReadOutput, Right::Read, Right::ReadFiles},
    {Operation::ReadScript, Right::Read},
    {Operation::UploadFile, Right::Upload},
    {Operation::DeleteFile, Right::Modify},
    {Operation::CreateReservation, Right::Create, Right::Reserve},
    {Operation::ChangeReservation, Right::Modify, Right::Reserve},
    {Operation::GetAvailability, Right::Read},
    {Operation::CancelReservation, Right::Cancel},
    {Operation::GetHostInfo, Right::Read},
    {Operation::GetJobInfo, Right::Read},
    {Operation::GetQueueInfo, Right::Read},
    {Operation::GetReservationInfo, Right::Read},
    {Operation::FollowJobs, Right::Read},
    {Operation::GetUsage, Right::Read},
    {Operation::ExplainActivity, Right::Read},
    {Operation::GetActivityEvents, Right::Read},
    {Operation::GetHealth, Right::Read},
    {Operation::GetMetrics, Right::Read},
    {Operation::GetGlue2, Right::Read},
    {Operation::GetFactoryAttributesDocument, Right::Read},
    {Operation::DescribeCaller, Right::Read},
    {Operation::StopAcceptingNewActivities, Right::Modify, Right::Manage},
    {Operation::StartAcceptingNewActivities, Right::Modify, Right::Manage},
    {Operation::OpenDashboard, Right::Read},
    {Operation::IssuePass, Right::Read, Right::IssuePass},
    {Operation::ListBans, Right::Read, Right::Manage},
    {Operation::Ban, Right::Modify, Right::Manage},
    {Operation::Unban, Right::Modify, Right::Manage},
    {Operation::ListLeases, Right::Read, Right::Manage},
    {Operation::FreeLease, Right::Modify, Right::Manage},
    {Operation::BackUp, Right::Modify, Right::Manage},
    {Operation::Reload, Right::Modify, Right::Manage},
    {Operation::RequestProxy, Right::Create},
    {Operation::Delegate, Right::Create},
    {Operation::GetDelegation, Right::Read},
    {Operation::RemoveDelegation, Right::Cancel},
    {Operation::SignIn, Right::Read, Right::IssuePass},
    {Operation::SignOut, Right::Read},
    {Operation::SearchJobs, Right::Read},
    {Operation::GetHistory, Right::Read},
};

const Requirement& requirementFor(Operation operation) {
    const auto* row = std::ranges::find(kRequirements, operation, &Requirement::operation);
    if (row == std::end(kRequirements))
        throw std::logic_error(nameOf(operation) + " has no row in the table of rights");
    return *row;
}

}  // namespace

void requireRightsFor(Operation operation, const Caller& caller) {
    const Requirement& row = requirementFor(operation);
    caller.require(row.right);
    if (row.further) caller.require(*row.further);
}

bool hasRightsFor(Operation operation, const Caller& caller) {
    const Requirement& row = requirementFor(operation);
    return !caller.withheld.contains(row.right) && !(row.further && caller.withheld.contains(*row.further));
}

bool needsTheLead(Operation operation) {
    return requirementFor(operation).right != Right::Read || operation == Operation::FollowJobs;
}

}  // namespace gridgate::api
