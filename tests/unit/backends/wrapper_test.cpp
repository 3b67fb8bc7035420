#include <fcntl.h>
#include <sys/wait.h>

#include "backends/shell.h"
#include "backends/wrapper/script.h"
#include "support/check.h"
#include "support/property.h"
#include "support/test_system.h"
#include "system/spawn.h"

namespace gridgate::test {

// Runs a job's real script, as a scheduler would.
struct WrapperRun {
    explicit WrapperRun(const std::string& commands, const Strings& arguments = {}) {
        Program& program = launch.request.program;
        program.executable = {"sh"};
        program.arguments = {{"-c"}, {commands}, {"sh"}};
        for (const std::string& argument : arguments) program.arguments.push_back({argument});
    }

    // Gives the wrapper's exit code.
    int runAs(const std::string& nativeId, const char* shell = "/bin/sh") {
        folder.prepare(wrapperScript(launch, settings, {.idVariable = "JOB"}));
        const Descriptor quiet(::open("/dev/null", O_RDWR));
        int status = 0;
        ::waitpid(spawn({shell, launch.paths.script()}, {{"JOB", nativeId}}, quiet, quiet, quiet), &status, 0);
        return WEXITSTATUS(status);
    }

    std::string file(const char* name) { return system.read(launch.paths.work() / name).value_or("absent"); }

    Settings settings;
    TestSystem system;
    Launch launch{"id", system.account(), {system.folder / "a job's $folder"}};
    JobFolder folder{system, launch.paths};
};

TEST(anyTextReachesTheProgramByteForByte) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) {
        WrapperRun run(R"(printf '%s|%s' "$1" "$V")", {text});
        run.launch.request.program.environment["V"] = {text};
        return run.runAs("1", text.size() % 2 == 0 ? "/bin/sh" : "/bin/bash") == 0 &&
               run.file("stdout") == text + "|" + text;
    }));
}

TEST(noLineOfAQuotedWordCanBeADirectiveOrTooLong) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) {
        const std::string word = shell::quote(text);
        return std::ranges::all_of(split(word, "\n"), [](std::string_view line) {
            return line.starts_with('\'') && line.size() < 1100 && !line.ends_with('\r') && wellFormed(line) == line;
        });
    }));
}

TEST(aTwinRunsNothingAndTouchesNothing) {
    WrapperRun run("echo ran >>log; echo out; exit 3");
    CHECK_EQUAL(run.runAs("1"), 3);
    CHECK_EQUAL(run.runAs("11"), kRanNothing);
    const WrapperRecord record = run.folder.read();
    CHECK_EQUAL(run.file("log") + run.file("stdout"), "ran\nout\n");
    CHECK(record.claimant == "1" && record.end->status == 3 && !record.startedAgain);
    CHECK(record.started && record.end->time && record.end->cpuTime);
    CHECK(!run.folder.takeClaim());
}

TEST(onlyARerunnableJobRunsAgainUnderItsOwnId) {
    for (const bool rerunnable : {false, true}) {
        WrapperRun run("echo ran >>log");
        run.launch.request.rerunnable = rerunnable;
        run.runAs("1");
        run.runAs("1");
        CHECK_EQUAL(run.file("log"), rerunnable ? "ran\nran\n" : "ran\n");
        CHECK_EQUAL(run.folder.read().startedAgain, !rerunnable);
    }
}

TEST(nothingRunsOnceTheServiceHasTheClaim) {
    WrapperRun run("echo ran >>log");
    CHECK(run.folder.takeClaim() && run.folder.takeClaim());
    run.runAs("1");
    CHECK_EQUAL(run.file("log"), "absent");
}

TEST(exitCodesThatMeanSomethingToGridEngineAreOnlyRecorded) {
    for (const int code : {99, 100}) {
        WrapperRun run(fmt::format("exit {}", code));
        CHECK_EQUAL(run.runAs("1"), 1);
        CHECK_EQUAL(run.folder.read().end->status, code);
    }
}

TEST(aSignalIsForwardedAndTheProgramsOwnCodeIsKept) {
    for (const char* shell : {"/bin/sh", "/bin/bash"}) {
        WrapperRun run("trap 'exit 7' TERM; kill $PPID; while :; do sleep 0.01; done");
        CHECK_EQUAL(run.runAs("1", shell), 7);
        CHECK_EQUAL(run.folder.read().end->signalReceived, "TERM");
    }
}

TEST(aPrologueFailsTheJobOnlyIfItExitsOrIsBroken) {
    const std::pair<const char*, const char*> prologues[] = {{"false; a=(1 2); [[ ${a[1]} == 2 ]]; false", ""},
                                                             {"no_such_command; true", ""},
                                                             {"exit 0", "job_prologue ended the job"},
                                                             {"exec true", "with exec"},
                                                             {"true\nif then", "job_prologue"},
                                                             {"no_such_command", "status 127"},
                                                             {"/dev/null", "status 126"}};
    for (const auto& [prologue, problem] : prologues) {
        WrapperRun run("echo ran");
        run.settings.jobPrologue = prologue;
        const bool fails = *problem != '\0';
        CPPUNIT_ASSERT_MESSAGE(prologue, (run.runAs("1") != 0) == fails && (run.file("stdout") == "ran\n") != fails);
        CHECK_CONTAINS(run.folder.read().end.value().problem, problem);
    }
}

}  // namespace gridgate::test
