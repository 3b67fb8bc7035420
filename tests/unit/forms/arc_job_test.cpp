#include "forms/arc_job.h"

#include "forms/rsl_parser.h"
#include "jsdl/job_definition.h"
#include "support/check.h"
#include "support/property.h"
#include "system/descriptor.h"
#include "xml/parser.h"
#include "xml/validator.h"
#include "xml/writer.h"

namespace gridgate::test::arc {
namespace {

std::string sample(const char* name) {
    return readFile(fmt::format(GRIDGATE_SOURCE_DIR "/tests/stress/fuzz/seeds/arc/{}", name));
}

forms::ArcJob finished(const std::string& text, const Strings& ignored = {}) {
    forms::ArcJob job = forms::readArcJob(text, {.ignored = ignored});
    job.draft->beginFlags();
    job.draft->finish();
    return job;
}

// As the service reads it: from the text that is sent.
JobRequest requestIn(const std::string& text) {
    const forms::ArcJob job = finished(text);
    if (!job.draft->problems().empty()) throw Error(ErrorKind::Invalid, job.draft->problems());
    const std::string jsdl = xml::serialise(job.draft->document());
    CHECK_EQUAL(xml::schemaProblems(jsdl).size(), 0);
    return jsdl::read(xml::parse(jsdl));
}

JobRequest asked(const std::string& attributes) {
    return requestIn("&(executable=/bin/true)" + attributes);
}

std::string quoted(const std::string& text, char mark) {
    std::string all(1, mark);
    for (const char each : text) all.append(each == mark ? 2 : 1, each);
    return all + mark;
}

}  // namespace

TEST(bothLanguagesGiveTheSameJobAndUploads) {
    for (const char* language : {"xrsl", "adl"}) {
        const JobRequest job = requestIn(sample(language));
        CHECK(job.name == "fit" && job.wallTime == Seconds(5400) && job.resources.totalCpus() == 2);
        CHECK(job.resources.hostCount() == 1 && job.program.arguments.at(1).text == "two words");
        CHECK_EQUAL(job.staging.at(1).source.value().url, "https://data.example.org/run7/points.csv");
        CHECK(job.staging.at(2).makesExecutable);
        CHECK_EQUAL(job.staging.at(0).target.value().url, "https://data.example.org/run7/plots");

        const auto [draft, uploads] = finished(sample(language));
        CHECK(draft->number("MemoryPerCpu") == 500 * kMiB && draft->text("Error") == "log");
        CHECK(uploads.size() == 2 && uploads[0].source == "bin/helper");
        CHECK_EQUAL(uploads[1].source, "fit.sh");
    }
}

TEST(aFileAsWindowsSavesItGivesTheSameJob) {
    for (const char* language : {"xrsl", "adl"}) {
        std::string utf8 = "\xEF\xBB\xBF";
        std::string utf16 = "\xFF\xFE";
        for (const char each : sample(language)) utf8.append(each == '\n' ? 1 : 0, '\r') += each;
        for (const char each : utf8.substr(3)) utf16.append(1, each) += '\0';
        const std::string expected = xml::serialise(finished(sample(language)).draft->document());
        for (const std::string& bytes : {utf8, utf16})
            CHECK(forms::isArcJob(bytes) && xml::serialise(finished(bytes).draft->document()) == expected);
    }
}

TEST(aTextOverSeveralLinesHasPlainLineEndsAndASourceOfDigitsIsAPath) {
    for (const char* text : {"(arguments='a\r\nb\r\nc')", "(arguments='a\rb\rc')"})
        CHECK_EQUAL(asked(text).program.arguments.at(0).text, "a\nb\nc");
    CHECK_EQUAL(finished("&(executable=/bin/true)(inputfiles=(a 2024.01))").uploads.at(0).source, "2024.01");
    CHECK(forms::isArcJob("# a\n&(a=1)") && !forms::isArcJob("#!/bin/sh\n(true)"));
}

TEST(aTimeIsInMinutesUnlessItHasUnits) {
    for (const auto& [text, seconds] :
         {std::pair("90", 5400), {"36 h", 129600}, {"1 Week, 2days", 777600}, {"30 s", 30}})
        CHECK(asked(fmt::format("(walltime='{}')", text)).wallTime == Seconds(seconds));
    for (const char* text :
         {"", "0", "-5", "1.5", "soon", "2 months", "1:30", "1,5 hours", "1 30", "1 h 30", "99999999999"})
        CHECK_FAILS(asked(fmt::format("(walltime='{}')", text)), Invalid, "walltime is");
}

TEST(piecesThatTouchAreOneTextAndUnderscoresInANameDoNotCount) {
    const JobRequest job =
        asked(R"x((rsl_substitution=(A x))(job_name=n)(arguments=a"b" $(A)"/b" p$(A) "$(A)" c # 'd'))x");
    Strings arguments;
    for (const auto& each : job.program.arguments) arguments.push_back(each.text);
    CHECK_EQUAL(arguments, {"ab", "x/b", "px", "$(A)", "cd"});
    CHECK_EQUAL(job.name, "n");
}

TEST(theCpuTimeStandsInOnlyForAMissingWallTime) {
    CHECK(asked("(cputime=60)(count=4)").wallTime == Seconds(900));
    CHECK(asked("(cputime=60)(walltime=2)").wallTime == Seconds(120));
}

TEST(aPathIsNeverGivenToTheServiceToOpen) {
    for (const char* source :
         {"/etc/passwd", "file:///etc/passwd", "FILE:/etc/passwd", "file://localhost/etc/p%61sswd"}) {
        const forms::ArcJob job = finished(fmt::format("&(executable=/bin/true)(inputfiles=(a '{}'))", source));
        CHECK(!job.draft->has("URI") && job.uploads.at(0).source == "/etc/passwd");
        CHECK_FAILS(asked(fmt::format("(outputfiles=(a '{}'))", source)), Invalid, "sends a to a path");
    }
}

TEST(allThatCannotBeHonouredIsNamedWithItsLineAndAdviceIsNoted) {
    const std::string text =
        "&(executable=/bin/true)(priority=90)\n(opsys=x)\n(count=1)(Count=2)\n(queue!=a)\n"
        "(inputfiles=(a 'https://data.invalid;cache=no/a')(b 'https://data.invalid;checksum=no/b'))";
    Strings found;
    const forms::ArcJob job = finished(text);
    for (const Problem& each : job.draft->problems())
        found.push_back(fmt::format("{} {}", each.line, words(each.message).front()));
    CHECK_EQUAL(found, {"2 opsys", "3 Count", "4 queue", "5 inputfiles"});
    CHECK(job.draft->notes().size() == 2 && job.draft->text("URI") == "https://data.invalid/a");
    CHECK_EQUAL(finished(text, {"OPSYS"}).draft->problems().size(), 3U);
    CHECK_FAILS(requestIn("<ActivityDescription><Resources><NodeAccess/></Resources></ActivityDescription>"), Invalid,
                "NodeAccess is not offered");
}

TEST(aSlipInTheSyntaxIsNamed) {
    for (const auto& [text, complaint] : {std::pair("&(a=1", "bracket is not closed"),
                                          {"&(a='1)", "not closed with '"},
                                          {"&(a=1))", "follows the job"},
                                          {"&(a=$(B))", "defines B"},
                                          {"&(|(a=1)(a=2))", "alternatives"},
                                          {"+(&(a=1))(&(a=2))", "only one job"},
                                          {"&(a=b=c)", "in quotes"},
                                          {"# a\n&(a=1)", "starts no comment"},
                                          {"&(a=\u201Cb c\u201D)", "curly"},
                                          {"&(a)", "followed by ="},
                                          {"&(* (a=1)", "comment"}})
        CHECK_FAILS(forms::parseRsl(text), Invalid, complaint);
    CHECK_FAILS(forms::parseRsl(std::string(100'000, '(')), Invalid, "nested");
    std::string doubling = "&(rsl_substitution=(A x))";
    for (int i = 0; i < 60; ++i) doubling += "(rsl_substitution=(A $(A)$(A)))";
    CHECK_FAILS(forms::parseRsl(doubling), Invalid, "8 MiB");
}

TEST(anyQuotedTextArrivesUnchanged) {
    CHECK(forAllTexts({"\"", "'", "(*", "*)", "(", ")", "$(A)", "#", "^", " ", "\n", "\\", "x"}, [](const std::string&
                                                                                                        text) {
        const auto values =
            forms::parseRsl(fmt::format("&(a={} {} ^~{}~^)", quoted(text, '"'), quoted(text, '\''), text)).at(0).values;
        return values.size() == 3 && std::ranges::count(values, text, &forms::RslValue::text) == 3;
    }));
}

TEST(anyTextIsReadOrRefusedWithALine) {
    CHECK(forAllTexts({"&", "(", ")", "a", "=", "\"", "^", "$", "#", "(*", "*)", "\n", "rsl_substitution"},
                      [](const std::string& text) {
                          try {
                              return forms::parseRsl("&(" + text).size() <= text.size();
                          } catch (const Error& error) {
                              const int line = error.problems().front().line;
                              return line >= 1 && line <= 1 + std::ranges::count(text, '\n');
                          }
                      }));
}

}  // namespace gridgate::test::arc
