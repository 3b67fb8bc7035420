#include "protocol/fault.h"

#include "protocol/activity.h"

namespace gridgate::protocol {
namespace {

struct FaultForm {
    ErrorKind kind;
    std::string_view code;
    std::string_view detail;
    std::string_view message;        // the child that holds the message, where the schema has one
    std::string_view elementList{};  // the child that repeats for each element at fault
};

// The first is also the form of kinds that have none of their own.
constexpr FaultForm kFaultForms[] = {
    {ErrorKind::Invalid, "soap:Client", "bes:InvalidRequestMessageFault", "bes:Message", "bes:InvalidElement"},
    {ErrorKind::Unsupported, "soap:Client", "bes:UnsupportedFeatureFault", "", "bes:Feature"},
    {ErrorKind::NotUnderstood, "soap:MustUnderstand", "bes:UnsupportedFeatureFault", "", "bes:Feature"},
    {ErrorKind::NotAuthorized, "soap:Client", "bes:NotAuthorizedFault", ""},
    {ErrorKind::Forbidden, "soap:Client", "bes:NotAuthorizedFault", ""},
    {ErrorKind::NotAccepting, "soap:Server", "bes:NotAcceptingNewActivitiesFault", ""},
    {ErrorKind::LimitReached, "soap:Server", "bes:NotAcceptingNewActivitiesFault", ""},
    {ErrorKind::UnknownActivity, "soap:Client", kFinalDialect.unknownActivityFault, "bes:Message"},
    {ErrorKind::WrongState, "soap:Client", "bes:CantApplyOperationToCurrentStateFault", "bes:Message"},
    {ErrorKind::UnknownReservation, "soap:Client", "ardl:UnknownReservationFault", "ardl:Message"},
    {ErrorKind::ReservationRefused, "soap:Client", "ardl:ReservationRefusedFault", "ardl:Message"},
    {ErrorKind::ReservationInUse, "soap:Client", "ardl:ReservationInUseFault", "ardl:Message"},
    {ErrorKind::Unavailable, "soap:Server", "ctl:ServiceUnavailableFault", "ctl:Message"},
    {ErrorKind::Internal, "soap:Server", "ctl:ServiceUnavailableFault", "ctl:Message"},
};

const FaultForm& formOf(ErrorKind kind) {
    const auto* found = std::ranges::find(kFaultForms, kind, &FaultForm::kind);
    return found == std::end(kFaultForms) ? kFaultForms[0] : *found;
}

void writeProblem(xml::Writer& out, const Problem& problem) {
    out.open("ctl:Problem");
    if (problem.line > 0) out.attribute("line", std::to_string(problem.line));
    if (!problem.element.empty()) out.attribute("element", problem.element);
    out.text(problem.message).close();
}

}  // namespace

void writeFault(xml::Writer& out, std::string_view name, const Error& error, const Dialect& dialect,
                const JobInfo* job) {
    const FaultForm& form = formOf(error.kind());
    out.open(name);
    if (dialect.namesFaults && name != "soap:Fault") out.attribute("code", nameOf(error.kind()));
    out.leaf("faultcode", form.code).leaf("faultstring", error.what()).open("detail");
    out.open(form.kind == ErrorKind::UnknownActivity ? dialect.unknownActivityFault : form.detail);
    if (form.kind == ErrorKind::WrongState && job != nullptr) writeActivityStatus(out, *job);
    for (const Problem& problem : error.problems()) {
        if (!form.elementList.empty()) out.leafIfAny(form.elementList, problem.element);
    }
    if (!form.message.empty()) out.leaf(form.message, error.what());
    for (const Problem& problem : error.problems()) writeProblem(out, problem);
    out.close().close().close();
}

}  // namespace gridgate::protocol
