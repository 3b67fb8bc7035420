#include "forms/arc_request.h"

#include "backends/runtime_environments.h"
#include "config/settings_file.h"
#include "forms/rsl_parser.h"
#include "jsdl/job_definition.h"
#include "support/check.h"
#include "support/property.h"
#include "xml/parser.h"
#include "xml/validator.h"
#include "xml/writer.h"

namespace gridgate::test::brokers {
namespace {

// As the service reads it again: from the text that is stored.
JobRequest jobAt(const jsdl::Batch& batch, int64_t place) {
    std::string stored;
    batch.with(place, [&](const xml::Element& definition) { stored = xml::serialise(definition); });
    CHECK_EQUAL(xml::schemaProblems(stored).size(), 0);
    return jsdl::read(xml::parse(stored));
}

JobRequest sent(const std::string& attributes, const forms::ArcTerms& terms = {}) {
    return jobAt(forms::readArcRequest("&(executable=/bin/true)" + attributes, terms), 0);
}

std::string inQuotes(const std::string& text) {
    std::string all = "'";
    for (const char each : text) all.append(each == '\'' ? 2 : 1, each);
    return all + "'";
}

std::string environmentFor(const std::string& relation) {
    const Settings settings = parseSettings(R"([runtime_environments]
                                               "APPS/FIT-2.9" = {}
                                               "APPS/FIT-2.10" = {}
                                               "APPS/FIT-3" = {})",
                                            "/etc/gridgate.toml");
    JobRequest request = sent(fmt::format("(runtimeenvironment{})", relation));
    applyEnvironments(request, settings);
    CHECK_EQUAL(request.program.setUps.size(), 1);
    return request.program.setUps.at(0).name;
}

}  // namespace

TEST(aBrokersBareTimeIsInSeconds) {
    CHECK(sent("(walltime=600)").wallTime == Seconds(600));
    CHECK(sent("(walltime='2 hours')").wallTime == Seconds(7200));
}

TEST(aJobThatCannotBeHonouredSpoilsNoOtherOfItsRequest) {
    const jsdl::Batch batch =
        forms::readArcRequest("+(&(executable=a))(&(executable=b)(opsys=x))(&(executable=c))", {});
    CHECK(batch.size == 3 && jobAt(batch, 2).arc.original == "&(executable=c)");
    CHECK_FAILS(jobAt(batch, 1), Unsupported, "opsys is not offered");
    CHECK(contains(sent("(opsys=x)", {.ignored = {"OpSys"}}).arc.notes.at(0), "opsys"));
}

TEST(aBrokersPathMeansAnUpload) {
    for (const char* source : {"/etc/passwd", "file:///etc/passwd", "../x", "1024.77"}) {
        const JobRequest job = sent(fmt::format("(inputfiles=(a '{}'))", source));
        CHECK(job.staging.at(0).isInput() && !job.staging.at(0).source);
    }
}

TEST(theRequestsQueueIsOnlyForJobsThatNameNone) {
    CHECK_EQUAL(sent("", {.queue = "short"}).queue, "short");
    CHECK_EQUAL(sent("(queue=long)", {.queue = "short"}).queue, "long");
}

TEST(theNewestVersionThatWillDoIsChosen) {
    CHECK_EQUAL(environmentFor("=APPS/FIT"), "APPS/FIT-3");
    CHECK_EQUAL(environmentFor("=apps/fit-2.9"), "APPS/FIT-2.9");
    CHECK_EQUAL(environmentFor("<APPS/FIT-3"), "APPS/FIT-2.10");
    CHECK_EQUAL(environmentFor("!=APPS/FIT-3"), "APPS/FIT-2.10");
    CHECK_EQUAL(environmentFor(">=APPS/FIT-3"), "APPS/FIT-3");
    CHECK_FAILS(environmentFor(">APPS/FIT-3"), Unsupported, "the site has: APPS/FIT-2.10");
    CHECK_EQUAL(environmentFor("=APPS/FIT-2.9)(runtimeenvironment>=APPS/FIT-2"), "APPS/FIT-2.9");
    CHECK_FAILS(environmentFor("!=APPS/FIT"), Invalid, "has no version");
}

TEST(aBrokersOutputStaysWhereItCanBeFetched) {
    CHECK_FAILS(sent("(stdout='../x')"), Unsupported, "outside the job's folder");
    CHECK_EQUAL(sent("(stderr='logs/../x')").program.error.text, "logs/../x");
}

TEST(slotsOnAHostBeyondTheCountAreNoted) {
    CHECK(contains(sent("(count=1)(countpernode=8)").arc.notes.at(0), "gets 1 CPU in all"));
}

TEST(jobsAreSplitWhateverTheirTextsHold) {
    CHECK(forAllTexts({"'", "\"", "(", ")", "(&", "+", "(*", "*)", "\n", "x"}, [](const std::string& text) {
        const std::string job = fmt::format("&(executable=/bin/true)(arguments={})", inQuotes(text));
        const std::string both = fmt::format("+({})\n(* ( *)({})", job, job);
        return forms::splitRsl(both) == std::vector<std::string_view>{job, job};
    }));
}

TEST(anArgumentAndTheOriginalAreStoredUnchanged) {
    CHECK(
        forAllTexts({"'", "\"", "<", "&amp;", "]]>", "$(A)", "\\", " ", "\t", "\n", "é"}, [](const std::string& text) {
            const std::string attribute = fmt::format("(arguments={})", inQuotes(text));
            const JobRequest job = sent(attribute);
            return job.program.arguments.at(0).text == text && job.arc.original.ends_with(attribute);
        }));
}

}  // namespace gridgate::test::brokers
