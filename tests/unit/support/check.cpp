#include "support/check.h"

#include <cppunit/TestCase.h>
#include <cppunit/ui/text/TestRunner.h>

namespace gridgate::test {
namespace {

class FunctionCase : public CppUnit::TestCase {
public:
    FunctionCase(const std::string& name, void (*body)()) : TestCase(name), body_(body) {}

    void runTest() override { body_(); }

private:
    void (*body_)();
};

std::map<std::string, void (*)()>& cases() {
    static std::map<std::string, void (*)()> all;
    return all;
}

bool skipped = false;

}  // namespace

bool add(const char* file, const char* name, void (*body)()) noexcept {
    return cases().emplace(join({file, name}, " "), body).second;
}

void skip(std::string_view why) {
    fmt::print("skipped: {}\n", why);
    skipped = true;
}

void checkContains(std::string_view text, std::string_view part, const CppUnit::SourceLine& line) {
    CppUnit::Asserter::failIf(!contains(text, part), fmt::format("no \"{}\" in: {}", part, text), line);
}

void checkFails(const std::function<void()>& action, ErrorKind kind, std::string_view part,
                const CppUnit::SourceLine& line) {
    try {
        action();
    } catch (const Error& error) {
        CppUnit::Asserter::failIf(error.kind() != kind, fmt::format("another kind of error: {}", error.what()), line);
        return checkContains(error.what(), part, line);
    }
    CppUnit::Asserter::fail(fmt::format("no error about \"{}\"", part), line);
}

int runMatching(std::string_view wanted) {
    ::setenv("RC_PARAMS", "seed=1 max_success=200", /*replace=*/0);
    CppUnit::TextUi::TestRunner runner;
    bool any = false;
    for (const auto& [name, body] : cases()) {
        if (!contains(name, wanted)) continue;
        runner.addTest(new FunctionCase(name, body));
        any = true;
    }
    if (!any || !runner.run()) return 1;
    return skipped ? 77 : 0;
}

}  // namespace gridgate::test

int main(int argc, char** argv) {
    return gridgate::test::runMatching(argc > 1 ? argv[1] : "");
}
