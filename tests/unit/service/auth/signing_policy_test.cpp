#include "service/auth/signing_policy.h"

#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

static SigningPolicy policyOf(const std::string& text) {
    return {text, "/O=Grid/CN=Root CA", "a.signing_policy"};
}

static std::string entryFor(const std::string& authority, const std::string& names) {
    return fmt::format("access_id_CA X509 '{}'\npos_rights globus CA:sign\ncond_subjects globus '{}'\n", authority,
                       names);
}

TEST(aCaSignsOnlyTheNamesOfItsOwnEntry) {
    const SigningPolicy policy = policyOf("# A comment\n" + entryFor("/CN=Other CA", R"("/*")") +
                                          entryFor("/O=Grid/CN=Root CA", R"("/O=Grid/*" "/O=People's Lab/CN=[a]")"));
    CHECK(policy.allows("/O=Grid/OU=Lab/CN=One") && policy.allows("/O=People's Lab/CN=[a]"));
    CHECK(!policy.allows("/O=Gridiron/CN=One") && !policy.allows("/O=People's Lab/CN=a"));
}

TEST(aPolicySavedOnWindowsMeansTheSame) {
    std::string text;
    for (const char each : entryFor("/O=Grid/CN=Root CA", R"("/O=Grid/*")"))
        text.append(each == '\n' ? 1 : 0, '\r') += each;
    CHECK(policyOf("\xEF\xBB\xBF" + text).allows("/O=Grid/CN=One"));
}

TEST(aDamagedPolicyIsRefusedByNameOrAllowsNoMore) {
    const Strings pieces = {"access_id_CA X509 ",
                            "'/O=Grid/CN=Root CA'",
                            "pos_rights globus CA:sign",
                            "cond_subjects globus ",
                            "\"/O=Grid/*\"",
                            "'",
                            "\"",
                            " ",
                            "\n",
                            "#"};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        try {
            return !policyOf(text).allows("/O=Other/CN=One");
        } catch (const Error& error) {
            return contains(error.what(), "a.signing_policy");
        }
    }));
}

}  // namespace gridgate::test
