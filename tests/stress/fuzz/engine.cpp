// What libFuzzer calls. The variable GRIDGATE_FUZZ_TARGET chooses the target.
#include <cstdlib>
#include <map>
#include <random>

#include "target.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

namespace gridgate::fuzz {
namespace {

using Target = void (*)(std::string_view);

std::map<std::string, Target>& targets() {
    static std::map<std::string, Target> byName;
    return byName;
}

Target chosenTarget() {
    const char* name = std::getenv("GRIDGATE_FUZZ_TARGET");
    const auto found = targets().find(name == nullptr ? "" : name);
    if (found != targets().end()) return found->second;
    fmt::print(stderr, "GRIDGATE_FUZZ_TARGET must name a folder in tests/stress/fuzz/seeds\n");
    std::exit(2);
}

constexpr std::string_view kEdgeValues =
    " 0 1 -1 0.5 1e-320 1e18 1e308 nan inf 9999 99999 2147483647 4294967295 9007199254740992 9223372036854775807 "
    "-9223372036854775808 true false";

// Changing bytes at random nearly always breaks the syntax, so this changes one value, or drops or repeats one line.
void changeOnePart(std::string& text, std::minstd_rand& random) {
    static const std::vector<std::string_view> edges = split(kEdgeValues, " ");
    size_t at = random() % (text.size() + 1);
    const auto around = [&](std::string_view bounds) {
        const size_t start = at == 0 ? 0 : text.find_last_of(bounds, at - 1) + 1;
        return std::pair(start, std::min(text.find_first_of(bounds, at), text.size()) - start);
    };
    const auto choice = random() % 4;
    if (choice == 0) {
        const auto [start, length] = around("\n");
        const std::string line = text.substr(start, length + 1);
        text.replace(start, line.size(), random() % 2 == 0 ? "" : line + line);
    } else if (choice == 1) {
        at = std::min(text.find_first_of(">=:!|", at), text.size() - 1) + 1;
        const auto [start, length] = around("<>\"\n=!|@");
        std::string value = text.substr(start, length) + std::string(16, ' ');
        value.resize(LLVMFuzzerMutate(value.data(), std::max<size_t>(length, 1), value.size()));
        text.replace(start, length, value);
    } else {
        at = std::min(text.find_first_of("0123456789", at), text.size());
        const auto [start, length] = around("<>\"'\n =!|@,:/()[]-+TP");
        text.replace(start, length, edges[random() % edges.size()]);
    }
}

}  // namespace

bool add(const char* name, Target target) noexcept {
    return targets().emplace(name, target).second;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize, unsigned seed) {
    std::minstd_rand random(seed);
    if (size == 0 || random() % 5 == 0) return LLVMFuzzerMutate(data, size, maxSize);
    std::string text(data, size);
    changeOnePart(text, random);
    return text.copy(data, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static const Target target = chosenTarget();
    target({data, size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gridgate::fuzz
