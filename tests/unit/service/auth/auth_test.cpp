#include "jsdl/credentials.h"
#include "service/auth/name_map.h"
#include "service/auth/passwords.h"
#include "support/rig.h"
#include "xml/writer.h"

namespace gridgate::test {

TEST(anIdentitysOwnLineComesBeforeItsAttributesAndThoseBeforePatterns) {
    const NameMap map("* anyone\n/O=Grid/* grid\n/vo/Role=prod prod\n/vo/* member\n/O=Grid/CN=Own own",
                      MapKind::Accounts, "map");
    const auto account = [&](const std::string& name, const Strings& attributes) {
        return map.find({name, attributes})->account;
    };
    CHECK_EQUAL(account("/O=Grid/CN=OWN", {"/vo/Role=prod"}), "own");
    CHECK_EQUAL(account("/O=Grid/CN=B", {"/other", "/vo/Role=prod/Capability=NULL", "/vo"}), "prod");
    CHECK_EQUAL(account("/O=Grid/CN=B", {"/vo/Role=NULL/Capability=NULL", "/vo/Role=prod"}), "member");
    CHECK_EQUAL(account("/O=Grid/CN=B", {"/vo2"}), "anyone");
}

TEST(guessesAtAPasswordAreRefusedUnheardForLongerAndLonger) {
    TestSystem system;
    PasswordVerifier judge;
    const PasswordHashes hashes = {{"ann", hashPassword("right")}};
    const auto attempt = [&](const std::string& password, const std::string& address = "192.0.2.1") {
        return judge.identify(hashes, {"ann", password}, address, system).name;
    };
    CHECK_EQUAL(attempt("right"), "user:ann");
    for (int i = 0; i < 5; ++i) CHECK_FAILS(attempt("wrong"), NotAuthorized, "wrong name or password");
    CHECK_FAILS(attempt("right"), NotAuthorized, "try again in 1s");
    CHECK_EQUAL(attempt("right", "192.0.2.2"), "user:ann");
    system.advance(Seconds(1));
    CHECK_FAILS(attempt("wrong"), NotAuthorized, "wrong name or password");
    CHECK_FAILS(attempt("right"), NotAuthorized, "try again in 2s");
    system.advance(Seconds(2));
    CHECK_EQUAL(attempt("right"), "user:ann");
}

TEST(guessesSpreadOverNamesOrAddressesAreThrottledToo) {
    Throttle throttle;
    const Moment now(Seconds(100));
    for (int i = 0; i < 50; ++i) {
        throttle.noteFailure("192.0.2.1", std::to_string(i), now);
        throttle.noteFailure(fmt::format("198.51.100.{}", i), "ann", now);
    }
    CHECK_FAILS(throttle.check("192.0.2.1", "bob", now), NotAuthorized, "too many");
    CHECK_FAILS(throttle.check("192.0.2.2", "ann", now), NotAuthorized, "too many");
    throttle.check("192.0.2.2", "bob", now);
}

TEST(aWeakOrPlainPasswordInTheFileIsRefused) {
    for (const char* line : {"ann:secret", "ann:$1$salt$qJH7.N4xYta3aEG/dfqo/0", "ann", "a n:$y$j9T$a$b"})
        CHECK_FAILS(parsePasswordFile(fmt::format("# users\n{}", line), "passwords"), Invalid, "passwords:2");
}

TEST(aDocumentLosesItsCredentialsAndNothingElse) {
    const auto cleaned = [](const std::string& inner) {
        return xml::serialise(jsdl::withoutCredentials(xml::parse("<a>" + inner + "</a>")));
    };
    CHECK_EQUAL(cleaned("<b><Credential><Key>k</Key></Credential></b><URI>ftp://ann:p@ss@host:21/a:b@c</URI>"),
                "<a><b></b><URI>ftp://ann@host:21/a:b@c</URI></a>");
    CHECK_EQUAL(cleaned("<URI>https://host:443/a@b</URI>"), "<a><URI>https://host:443/a@b</URI></a>");
}

}  // namespace gridgate::test
