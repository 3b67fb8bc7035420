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

TEST(anErrorSurvivesBeingAFault) {
    for (const ErrorKind kind :
         {ErrorKind::Invalid, ErrorKind::Unsupported, ErrorKind::NotAuthorized, ErrorKind::ReservationInUse}) {
        xml::Writer out = protocol::startEnvelope();
        protocol::writeFault(out, "soap:Fault", Error(kind, Problem{"Queue is <odd>", "Queue", 14}),
                             protocol::kFinalDialect);
        const Error read = protocol::readFault(protocol::bodyOf(xml::parse(out.finish())));
        CHECK(read.kind() == kind);
        CHECK_EQUAL(describe(read.problems().at(0), "job.jsdl"), "job.jsdl:14: Queue is <odd>");
    }
}

}  // namespace gridgate::test
