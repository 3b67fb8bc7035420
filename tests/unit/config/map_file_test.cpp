#include "config/map_file.h"

#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

static Strings mapLinesIn(std::string_view text, MapKind kind = MapKind::Accounts) {
    const MapFile file = parseMapFile(text, kind);
    Strings shown;
    for (const auto& [name, account] : file.lines) shown.push_back(join({name, account}, " -> "));
    for (const Problem& problem : file.problems) shown.push_back(fmt::format("bad line {}", problem.line));
    return shown;
}

TEST(aGridmapReadsTheSameHoweverItIsWritten) {
    for (const char* text : {"\"/O=Grid/CN=Zo\xC3\xAB A/emailAddress=z@example.org\" user1",
                             "\xEF\xBB\xBF# all\r\n\r\n\t\"/O=Grid/CN=Zo\\xC3\\xAB A/Email=z@example.org\"\tuser1 \r\n",
                             "\"/o=grid/cn=zo\xC3\xAB a/E=z@example.org\" user1,spare # since March"}) {
        CHECK_EQUAL(mapLinesIn(text), {"/o=grid/cn=zo\xC3\xAB a/email=z@example.org -> user1"});
    }
    CHECK_EQUAL(mapLinesIn("/vo/Role=NULL/Capability=NULL .pool\nuser:Ann user2"),
                {"/vo -> .pool", "user:Ann -> user2"});
}

TEST(eachBadLineOfAMapIsNamed) {
    CHECK_EQUAL(
        mapLinesIn("/O=Grid/CN=Two Words user1\n\"/CN=Open user1\n\"/CN=A\"\n\"CN=A,O=Grid\" user1\n/CN=A ../x"),
        {"bad line 1", "bad line 2", "bad line 3", "bad line 4", "bad line 5"});
    CHECK_EQUAL(mapLinesIn("/CN=A\n/CN=Two Words", MapKind::Bans), {"/cn=a -> ", "bad line 2"});
}

TEST(aValueInACertificatesNameCannotPassForTwoParts) {
    const auto name = [](std::string_view value) {
        return comparableName("/O=Grid" + certificateNamePart("CN", value));
    };
    CHECK(name("a/CN=b") != comparableName("/O=Grid/CN=a/CN=b"));
    CHECK_EQUAL(name("host/gate.example.org"), comparableName("/O=Grid/CN=host/gate.example.org"));
    CHECK_EQUAL(name("host/gate.example.org"), comparableName("/O=Grid/CN=host\\/gate.example.org"));
}

TEST(aPoolHasOnlyItsNameWithANumber) {
    CHECK(coversAccount(".cms", "cms007") && coversAccount("cms", "cms"));
    for (const char* other : {"cms", "cmsprd", "cms1x", "xcms1", "c"}) CHECK(!coversAccount(".cms", other));
}

TEST(anyNameSurvivesQuotingInAGridmap) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& subject) {
        const std::string name = "token:https://iam.example.org/," + subject;
        std::string quoted;
        for (const char c : name) {
            quoted += c == '"' || c == '\\' ? std::string{'\\', c} : c == '\n' ? "\\x0A" : std::string(1, c);
        }
        return mapLinesIn("\"" + quoted + "\" user1") == Strings{name + " -> user1"};
    }));
}

}  // namespace gridgate::test
