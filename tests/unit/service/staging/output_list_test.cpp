#include "service/staging/output_list.h"

#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(aListOfOutputsGivesTheLinesThatHaveAUrl) {
    const auto outputs = parseOutputList(
        "\xEF\xBB\xBF/a\\ b  https://data.invalid;cache=no/x/\r\nkept\r\n\r\n"
        "c\thttps://data.invalid;checksum=no/c\nd https://data.invalid/d more");
    CHECK(outputs.size() == 3 && outputs[0].name == "a b" && !outputs[0].flaw);
    CHECK_EQUAL(outputs[0].url, "https://data.invalid/x/a%20b");
    CHECK(contains(outputs[1].flaw.value(), "checksum") && contains(outputs[2].flaw.value(), "more than a name"));
}

TEST(anyEscapedNameInAListOfOutputsArrivesUnchanged) {
    CHECK(forAllTexts({" ", "\t", "\\", "'", "*", "x"}, [](const std::string& text) {
        std::string line = "f";
        for (const char each : text) (line += '\\') += each;
        const auto outputs = parseOutputList(line + " https://data.invalid/f");
        return outputs.size() == 1 && outputs[0].name == "f" + text;
    }));
}

}  // namespace gridgate::test
