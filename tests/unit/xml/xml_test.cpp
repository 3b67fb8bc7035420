#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"
#include "xml/validator.h"
#include "xml/writer.h"

namespace gridgate::test {

TEST(textAndAttributesSurviveWritingCopyingAndParsing) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) {
        const xml::Element first = xml::parse(xml::Writer().open("a").attribute("b", text).text(text).finish());
        const xml::Element second = xml::parse(xml::serialise(first));
        return second.text == text && second.attributes.at(0).value == text;
    }));
}

TEST(aCopyKeepsItsLinesAndTheNamespacesOfItsAncestors) {
    const xml::Element root =
        xml::parse("<r xmlns='urn:d' xmlns:q='urn:q'>\n<a>\n<!-- one\ntwo -->\n<q:b>q:x</q:b></a></r>");
    const xml::Element copy = xml::parse(xml::serialise(root.children.at(0)));
    CHECK(copy.is("urn:d", "a") && copy.children.at(0).is("urn:q", "b"));
    CHECK_EQUAL(copy.children.at(0).line, 5);
}

TEST(aRenamedCopyDoesNotDisturbThePrefixesInside) {
    const xml::Element original = xml::parse("<a xmlns:ns='urn:own'><ns:b/></a>");
    const xml::Element copy = xml::parse(xml::Writer().copyAs(original, "urn:new", "c").finish());
    CHECK(copy.is("urn:new", "c") && copy.children.at(0).is("urn:own", "b"));
}

TEST(everyFormOfDoctypeIsRefused) {
    for (const std::string doctype :
         {"<!DOCTYPE a>", "<!DOCTYPE a SYSTEM 'absent.dtd'>", "<!DOCTYPE a [<!ENTITY e 'x'>]>"}) {
        CHECK_FAILS(xml::parse(doctype + "<a/>"), Invalid, "DOCTYPE");
    }
}

TEST(limitsOnShapeAreNamed) {
    CHECK_EQUAL(xml::parse("<a><b/></a>", {.nesting = 2}).children.size(), 1);
    CHECK_FAILS(xml::parse("<a><b><c/></b></a>", {.nesting = 2}), TooLarge, "limits.nesting");
    CHECK_FAILS(xml::parse("<a b='' c=''/>", {.nodes = 2}), TooLarge, "more than 2 elements");
}

TEST(otherEncodingsReadTheSame) {
    using namespace std::string_literals;
    CHECK_EQUAL(xml::parse("\xEF\xBB\xBF<a>é</a>").text, "é");
    CHECK_EQUAL(xml::parse("<?xml version='1.0' encoding='ISO-8859-1'?><a>\xE9</a>").text, "é");
    CHECK_EQUAL(xml::parse("\xFF\xFE<\0a\0>\0\xE9\0<\0/\0a\0>\0"s).text, "é");
    CHECK_FAILS(xml::parse("<a>\xE9</a>"), Malformed, "malformed XML");
}

TEST(anyBytesGiveATreeOrAnError) {
    CHECK(forAllTexts({"<a>", "</a>", "<a", "/>", " b='", "'", "&", ";", "<![CDATA[", "]]>", "<?", "?>", "\xff", "p:"},
                      [](const std::string& text) {
                          try {
                              return xml::parse("<a>" + text + "</a>").name == "a";
                          } catch (const Error& error) {
                              return contains(error.what(), "malformed XML");
                          }
                      }));
}

TEST(theSchemaChecksInsideTheApplication) {
    CHECK(xml::schemaProblems(jobDocument(application("<p:Argument>a</p:Argument>"))).empty());
    const std::vector<Problem> problems =
        xml::schemaProblems(jobDocument(application("\n<p:Error>e</p:Error><p:Output>o</p:Output>")));
    CHECK_CONTAINS(describe(problems.at(0)), "line 2: the schema does not allow Output");
}

TEST(oneDocumentDoesNotChangeHowTheNextIsRead) {
    xml::parse("<?xml version='1.1'?><a/>");
    CHECK_EQUAL(xml::parse("<a>x\u2028y</a>").text, "x\u2028y");
}

}  // namespace gridgate::test
