#include "support/check.h"
#include "support/documents.h"

namespace gridgate::test {

TEST(orderPaddingAndEmptyElementsChangeNothing) {
    const JobRequest clean =
        jobOf("<JobIdentification><JobName>n</JobName></JobIdentification>" +
              application("<p:Argument>a</p:Argument><p:Output>o</p:Output>") + "<x:Queue>q</x:Queue>");
    const JobRequest untidy =
        jobOf("<Resources><x:Queue>\n q </x:Queue><CandidateHosts/></Resources>" +
              application("<p:Output> o </p:Output><p:Input/><p:Argument><![CDATA[a]]></p:Argument>") +
              "<JobIdentification><JobProject/><JobName> n<!-- c --></JobName></JobIdentification>");
    CHECK(clean == untidy);
}

TEST(bothProfileNamespacesMeanTheSameAsPosix) {
    for (const std::string_view uri : {jsdl::kHpcProfile, jsdl::kHpcProfileDraft}) {
        CHECK(jobOf(fmt::format("<Application><HPCProfileApplication xmlns='{}'><Executable>true</Executable>"
                                "</HPCProfileApplication></Application>",
                                uri)) == jobOf(application()));
    }
}

TEST(argumentsKeepTheirWhiteSpace) {
    const Program program =
        jobOf(application("<p:Argument> a\n</p:Argument><p:Argument/><p:Environment name='V'> </p:Environment>"))
            .program;
    CHECK(program.arguments == std::vector<Word>{{" a\n"}, {""}});
    CHECK_EQUAL(program.environment.at("V").text, " ");
}

TEST(sixExtensionsAreAlsoReadInQcgsNamespace) {
    CHECK_EQUAL(jobNeeding(fmt::format("<Queue xmlns='{}'>q</Queue>", jsdl::kQcgExtensions)).queue, "q");
    CHECK_FAILS(jobNeeding(fmt::format("<WallTime xmlns='{}'>PT1M</WallTime>", jsdl::kQcgExtensions)), Invalid,
                "urn:gridgate:jsdl:1");
}

TEST(whatCannotBeHonouredIsRefusedByName) {
    for (const char* name : {"IndividualCPUSpeed", "IndividualNetworkBandwidth", "IndividualVirtualMemory",
                             "TotalVirtualMemory", "TotalDiskSpace"}) {
        CHECK_FAILS(jobNeeding(fmt::format("<{0}>1</{0}>", name)), Unsupported, name);
    }
    CHECK_FAILS(jobOf(application("<p:ThreadCountLimit>1</p:ThreadCountLimit>")), Unsupported, "ThreadCountLimit");
}

TEST(anUnknownElementIsRefusedUnlessItsNamespaceIsIgnored) {
    const xml::Element document = xml::parse(jobDocument(application() + "<Hint xmlns='urn:other'/>"));
    CHECK_FAILS(jsdl::read(document), Unsupported, "Hint (namespace urn:other)");
    CHECK(jsdl::read(document, {"urn:other"}) == jobOf(application()));
    CHECK_FAILS(jobNeeding("<CandidateHost/>"), Invalid, "CandidateHost is not an element of Resources");
    CHECK_FAILS(jobOf(application("<p:Argument split='yes'>a</p:Argument>")), Invalid, "split");
    CHECK_FAILS(jobNeeding("four CPUs"), Invalid, "four CPUs");
}

TEST(twoAnswersToOneQuestionAreRefused) {
    CHECK_FAILS(jobOf(application("<p:Executable>false</p:Executable>")), Invalid, "Executable appears twice");
    CHECK_FAILS(jobOf(application("<p:WallTimeLimit>60</p:WallTimeLimit>") + "<x:WallTime>PT2M</x:WallTime>"), Invalid,
                "already given");
    CHECK_FAILS(jobOf(application() + "<x:Queue>a</x:Queue><Resources><x:Queue>b</x:Queue></Resources>"), Invalid,
                "two different");
}

TEST(everyProblemIsReportedWithItsLine) {
    CHECK_FAILS(jobNeeding("\n<TotalCPUCount>x</TotalCPUCount>\n<ExclusiveExecution>maybe</ExclusiveExecution>"),
                Invalid,
                "line 2: TotalCPUCount is \"x\"; it must be a number, with no unit\nline 3: ExclusiveExecution");
}

TEST(anAttributeMayBeInTheJsdlNamespaceAsBesPlusPlusWritesIt) {
    const std::string variable = fmt::format("<p:Environment xmlns:j='{}' j:name='A'>b</p:Environment>", jsdl::kJsdl);
    CHECK(jobOf(application(variable)) == jobOf(application("<p:Environment name='A'>b</p:Environment>")));
}

}  // namespace gridgate::test
