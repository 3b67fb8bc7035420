#include "protocol/envelope.h"
#include "protocol/fault.h"
#include "protocol/record_xml.h"
#include "support/check.h"
#include "xml/parser.h"

namespace gridgate::test {

TEST(aRecordIsTheSameAfterXmlAndAfterJson) {
    HostInfo host;
    host.hostName = "n<1>";
    host.state = HostState::offline;
    host.cpuUtilization = 0.25;
    host.totalMemory = Bytes{8 * kGiB};
    host.jobs = {"17", "18"};
    host.additionalResources = {{"matlab", 4, std::nullopt}};
    xml::Writer out;
    protocol::writeMember(out, "HostInfo", host);
    HostInfo read;
    protocol::readMember(xml::parse(out.finish()), read);
    CHECK_EQUAL(read, host);
    CHECK_EQUAL(fromJson<HostInfo>(toJson(host)), host);
}

TEST(whatIsUnknownIsLeftOutButAnEmptyListIsNot) {
    HostInfo host;
    host.hostName = "n\xff";
    CHECK_EQUAL(toJson(host).dump(), "{\"HostName\":\"n\uFFFD\",\"State\":\"unknown\"}");
    CHECK_CONTAINS(toJsonText(Listing<JobInfo>{}), "\"JobInfo\":[]");
}

TEST(aFaultNamesTheKindOfItsErrorAndEachProblem) {
    for (const auto& [kind, name] : {std::pair(ErrorKind::Invalid, "InvalidRequestMessageFault"),
                                     {ErrorKind::Unsupported, "UnsupportedFeatureFault"},
                                     {ErrorKind::NotAuthorized, "NotAuthorizedFault"},
                                     {ErrorKind::ReservationInUse, "ReservationInUseFault"}}) {
        xml::Writer out = protocol::startEnvelope();
        protocol::writeFault(out, "soap:Fault", Error(kind, Problem{"Queue is <odd>", "Queue", 14}),
                             protocol::kFinalDialect);
        const xml::Element envelope = xml::parse(out.finish());
        const xml::Element& detail = protocol::bodyOf(envelope).child("detail")->children.at(0);
        CHECK_EQUAL(detail.name, name);
        const xml::Element& problem = *detail.child("Problem");
        CHECK(problem.text == "Queue is <odd>" && problem.attribute("element") == "Queue" &&
              problem.attribute("line") == "14");
    }
}

}  // namespace gridgate::test
