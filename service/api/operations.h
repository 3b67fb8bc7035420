// The list of all that a caller can ask the service to do, and the rights that each operation needs.
#pragma once

#include "service/records/caller.h"

namespace gridgate::api {

// Those that SOAP has go by their names in the WSDL.
GRIDGATE_NAMED_ENUM(Operation, CreateActivity, RerunActivity, Translate, EstimateStart, GetActivityStatuses,
                    GetActivityDocuments, WaitForActivities, TerminateActivities, DeleteActivities, HoldActivities,
                    ReleaseActivities, SuspendActivities, ResumeActivities, YieldActivities, ReadFile, ReadOutput,
                    ReadScript, UploadFile, DeleteFile, CreateReservation, ChangeReservation, CancelReservation,
                    GetAvailability, GetHostInfo, GetJobInfo, GetQueueInfo, GetReservationInfo, FollowJobs, GetUsage,
                    ExplainActivity, GetActivityEvents, GetHealth, GetMetrics, GetGlue2, GetFactoryAttributesDocument,
                    DescribeCaller, StopAcceptingNewActivities, StartAcceptingNewActivities, OpenDashboard, IssuePass,
                    ListBans, Ban, Unban, ListLeases, FreeLease, BackUp, Reload, RequestProxy, Delegate, GetDelegation,
                    RemoveDelegation, SignIn, SignOut, SearchJobs, GetHistory)

// Throws a Forbidden Error unless the caller has every right that the operation always needs. Rights that depend on the
// job or the scheduler are checked by the operation itself.
void requireRightsFor(Operation operation, const Caller& caller);
bool hasRightsFor(Operation operation, const Caller& caller);

// Whether the operation changes something, or follows changes, which only the leading gateway can do.
bool needsTheLead(Operation operation);

}  // namespace gridgate::api
