#include "model/url.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(anyBytesBecomeOneWellFormedLine) {
    CHECK(forAllTexts(
        {"a", "\n", "\r", "\x1b", "\xff", "\xc3", "\xa9", "\xc2\x85", "日", {'\0'}}, [](const std::string& bytes) {
            const std::string line = excerpt(bytes, 20);
            return line.size() <= 20 && line == wellFormed(line) && line.find_first_of("\n\r\x1b") == std::string::npos;
        }));
}

TEST(wellFormedTextIsLeftAlone) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) { return wellFormed(text) == text; }));
    CHECK_EQUAL(wellFormed("a\xff\x01z"), "a\uFFFD\uFFFDz");
}

TEST(percentEncodingKeepsEveryByteAndLeavesNoneThatMeansSomethingInAUrl) {
    CHECK(forAllTexts({"a", "%", "%41", "?", "#", " ", "+", "/", "\xff", "日"}, [](const std::string& text) {
        return percentDecoded(percentEncoded(text)) == text && madeOf("a" + percentEncoded(text), "%/._-");
    }));
}

TEST(onlyANearMissGetsASuggestion) {
    CHECK_EQUAL(suggestion("nmae", {"nice", "name"}), "; did you mean name?");
    CHECK_EQUAL(suggestion("colour", {"name"}), "");
}

TEST(noPasswordInAUrlSurvivesInAMessage) {
    const Strings pieces = {"a", ":", "@", "%40", "1", "!", ";", "=", "'", "."};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        const std::string message =
            fmt::format("cannot fetch ftp://ann:se{0}cret@h/in, or <http://bob:{0}secret@h>", text);
        return withoutPasswords(message) == "cannot fetch ftp://ann@h/in, or <http://bob@h>" &&
               !contains(excerpt(message, 34), ":se");
    }));
    for (const char* text : {"http://h:80/a@b", "http://h:80 is down; tell ann@h", "see http://h: ann@h knows"})
        CHECK_EQUAL(withoutPasswords(text), text);
}

TEST(aMistypedUrlIsShownWithoutItsPassword) {
    for (const char* url : {"ann:secret@h:1", "https:/ann:secret@h:1"}) CHECK_EQUAL(showable(url), "...@h:1");
    for (const char* url : {"mailto:ann@h", "ann@h"}) CHECK_EQUAL(showable(url), url);
}

}  // namespace gridgate::test
