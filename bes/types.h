// Short names for the classes that gSOAP generates from gridgate.wsdl.
//
// A member has the name of its element, and the schemas say what it means. A simple value that may be absent is a
// std::optional, an element that repeats is a std::vector, and a nested record is a std::shared_ptr. A time is a
// time_t, a duration is in seconds, and a size is in bytes. A reply owns all its parts, so it may outlive its Client.
#pragma once

#include "gridgate/bes/gridgate_wsdlNames.h"

namespace gridgate::bes {

// nameOf(value) spells a value of any enumeration below as the schemas do.
using gridgate_wsdl::nameOf;

// forEachMember(record, visit) calls visit(name, member) for each member of any class below, in the schema's order.
using gridgate_wsdl::forEachMember;

// ===== bes-factory.xsd and hpc-profile.xsd =====

using ActivityState = gridgate_wsdl::bes__ActivityStateEnumeration;
using ActivityStatus = gridgate_wsdl::bes__ActivityStatusType;  // state, SubState, Outcome, ExitCode, Signal, Reason
using FactoryAttributes = gridgate_wsdl::bes__FactoryResourceAttributesDocumentType;  // and Capabilities, Application
using ResourceAttributes = gridgate_wsdl::bes__BasicResourceAttributesDocumentType;
using BasicFilter = gridgate_wsdl::hpcp__BasicFilterType;

// ===== info.xsd =====

using SubState = gridgate_wsdl::info__SubStateEnumeration;
using Outcome = gridgate_wsdl::info__OutcomeEnumeration;
using JobStatus = gridgate_wsdl::info__JobStatusEnumeration;
using HostState = gridgate_wsdl::info__HostStateEnumeration;
using Occupancy = gridgate_wsdl::info__OccupancyEnumeration;
using ReservationState = gridgate_wsdl::info__ReservationStateEnumeration;

using Filter = gridgate_wsdl::info__FilterType;
using JobFilter = gridgate_wsdl::_info__GetJobInfo;  // a Filter with more filters, and with paging
using UsageQuery = gridgate_wsdl::_info__GetUsage;

using HostInfo = gridgate_wsdl::info__HostInfoType;
using JobInfo = gridgate_wsdl::info__JobInfoType;
using QueueInfo = gridgate_wsdl::info__QueueInfoType;
using ReservationInfo = gridgate_wsdl::info__ReservationInfoType;
using Usage = gridgate_wsdl::info__UsageType;

using HostList = gridgate_wsdl::_info__GetHostInfoResponse;
using JobList = gridgate_wsdl::_info__GetJobInfoResponse;
using QueueList = gridgate_wsdl::_info__GetQueueInfoResponse;
using ReservationList = gridgate_wsdl::_info__GetReservationInfoResponse;
using ReservationChange = gridgate_wsdl::_ardl__ChangeReservation;
using ReservationNames = gridgate_wsdl::ardl__NamesType;
using Availability = gridgate_wsdl::_ardl__GetAvailabilityResponse;
using UsagePage = gridgate_wsdl::_info__GetUsageResponse;

// ===== control.xsd =====

using Explanation = gridgate_wsdl::_ctl__ExplainActivityResponse;
using EventLog = gridgate_wsdl::_ctl__GetActivityEventsResponse;
using Health = gridgate_wsdl::_ctl__GetHealthResponse;
using StartEstimate = gridgate_wsdl::_ctl__EstimateStartResponse;
using Translation = gridgate_wsdl::_ctl__TranslateResponse;

}  // namespace gridgate::bes
