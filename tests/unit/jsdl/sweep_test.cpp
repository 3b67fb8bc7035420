#include "jsdl/sweep.h"

#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"
#include "xml/writer.h"

namespace gridgate::test {

static Strings sweptArguments(std::string_view original, std::string_view match, std::string_view function) {
    const jsdl::Sweep sweep(xml::parse(sweepDocument(application(original), match, function)), {});
    Strings arguments;
    sweep.forEachRequest(
        [&](int64_t, const JobRequest& request) { arguments.push_back(request.program.arguments.at(0).text); });
    return arguments;
}

TEST(aValueReachesItsPlaceAsItIsWritten) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) {
        xml::Writer values;
        values.open("s:Values").leaf("s:Value", text);
        std::string function = values.finish();
        function.erase(0, function.find("<s:Values"));
        return sweptArguments("<p:Argument>日a本b</p:Argument>", "substring(//p:Argument, 2, 2)", function) ==
               Strings{"日" + text + "b"};
    }));
}

TEST(aLoopGivesWhatCountingWould) {
    CHECK(forAllNumbers(0, 1'000'000, [](int64_t seed) {
        const int64_t start = seed % 50 - 25;
        const int64_t step = (seed / 50 % 7 + 1) * (seed % 2 == 0 ? 1 : -1);
        const int64_t end = start + step + step / std::abs(step) * (seed / 350 % 30);
        const int64_t exception = seed / 10'500 - 45;
        Strings expected;
        for (int64_t value = start; step > 0 ? value <= end : value >= end; value += step) {
            if (value != exception) expected.push_back(std::to_string(value));
        }
        const std::string loop =
            fmt::format("<s:LoopInteger start='{}' end='{}' step='{}'><s:Exception>{}</s:Exception></s:LoopInteger>",
                        start, end, step, exception);
        return sweptArguments("<p:Argument>N</p:Argument>", "//p:Argument", loop) == expected;
    }));
}

TEST(aLoopInDecimalsNeverMissesItsEnd) {
    CHECK(forAllNumbers(1, 10'000, [](int64_t hundredths) {
        const auto decimal = [](int64_t units) { return fmt::format("{}.{:02}", units / 100, units % 100); };
        const std::string loop = fmt::format("<s:LoopDouble start='{0}' end='{1}' step='{0}'/>", decimal(hundredths),
                                             decimal(3 * hundredths));
        return sweptArguments("<p:Argument>N</p:Argument>", "//p:Argument", loop) ==
               Strings{decimal(hundredths), decimal(2 * hundredths), decimal(3 * hundredths)};
    }));
}

}  // namespace gridgate::test
