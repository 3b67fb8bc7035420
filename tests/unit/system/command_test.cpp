#include <unistd.h>

#include "support/check.h"
#include "support/test_system.h"

namespace gridgate::test {

static Command shellCommand(const std::string& text, Milliseconds timeout = Seconds(60)) {
    return {{"sh", "-c", text}, {{"PATH", "/usr/bin:/bin"}}, "input", timeout};
}

TEST(aCommandGetsOnlyWhatItIsGiven) {
    TestSystem system;
    const Descriptor inheritable(::dup(STDIN_FILENO));
    const CommandOutput output = system.run(shellCommand("cat; echo \" ${HOME:-none}\"; ls /proc/$$/fd >&2; exit 3"));
    CHECK(output.exitCode == 3 && output.out == "input none\n");
    CHECK(!isAmong(std::to_string(inheritable.get()), words(output.err)));
    CHECK_FAILS(system.run({{"absent-program"}, {{"PATH", "/bin"}}}), Unavailable,
                "there is no absent-program in /bin");
}

TEST(aCommandThatHangsIsKilledWithItsChildren) {
    TestSystem system;
    const CommandOutput output = system.run(shellCommand("sleep 600 & echo $!; wait", Seconds(1)));
    CHECK(!output.exitCode && contains(output.cutShort, "command_timeout"));
    const Descriptor child = watchProcess(parseNumber<pid_t>(output.out).value());
    CHECK(!child || child.becomesReadable(Seconds(60)));
}

TEST(aCommandThatNeverStopsPrintingIsKilled) {
    CHECK_CONTAINS(TestSystem().run(shellCommand("cat /dev/zero")).cutShort, "printed more than");
}

TEST(aCommandThatIsStoppedIsNotWaitedFor) {
    const Command command{{"sh", "-c", "kill -STOP $$"}, {{"PATH", "/usr/bin:/bin"}}, "", Seconds(3600)};
    CHECK_EQUAL(PosixSystem().run(command).cutShort, "was stopped by a signal");
}

}  // namespace gridgate::test
