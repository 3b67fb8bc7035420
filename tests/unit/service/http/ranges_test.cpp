#include "service/http/ranges.h"

#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(noHeaderNamesBytesOutsideTheFile) {
    CHECK(forAllTexts(
        {"0", "3", "12", "9223372036854775807", "-", "-", "/", " ", ",", "*", "+"}, [](const std::string& text) {
            const auto isInside = [](const std::optional<FilePiece>& piece) {
                return !piece || (0 <= piece->first && piece->first <= piece->end && piece->end <= piece->whole);
            };
            return isInside(http::parseRange("bytes=" + text, 0)) && isInside(http::parseRange("bytes=" + text, 10)) &&
                   isInside(http::parseContentRange("bytes " + text));
        }));
    CHECK(http::parseRange("bytes=2-", 10) == FilePiece{2, 10, 10});
    CHECK(http::parseContentRange("bytes 2-4/10") == FilePiece{2, 5, 10});
}

}  // namespace gridgate::test
