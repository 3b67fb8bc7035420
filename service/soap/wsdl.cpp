#include "service/soap/wsdl.h"

#include <algorithm>

#include "wsdl/files.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate::soap {
namespace {

xml::Element schemaFrom(const std::string& file) {
    xml::Element schema = xml::parse(wsdl::files().at(file));
    for (xml::Element& child : schema.children) {
        std::erase_if(child.attributes,
                      [](const xml::Attribute& attribute) { return attribute.name == "schemaLocation"; });
    }
    schema.tail = "\n";
    return schema;
}

// The comment in typed.xsd has the rules.
void replaceWildcards(xml::Element& schema) {
    const xml::Element typed = schemaFrom("typed.xsd");
    const auto isWildcard = [](const xml::Element& each) { return each.attribute("ref").starts_with("bes:Foreign"); };
    for (xml::Element& type : schema.children) {
        if (type.name != "complexType") continue;
        const std::string name = type.attribute("name");
        std::erase_if(type.children, isWildcard);
        std::vector<xml::Element>& sequence = type.children.at(0).children;
        std::erase_if(sequence, isWildcard);
        for (const xml::Element& part : typed.children) {
            if (part.name == "group" && name.ends_with(part.attribute("name")))
                std::ranges::copy(part.children.at(0).children, std::back_inserter(sequence));
        }
        for (const xml::Element& part : typed.children) {
            if (part.name == "complexType" && name == part.attribute("name")) type = part;
        }
    }
    for (const xml::Element& part : typed.children) {
        if (part.name == "import") schema.children.insert(schema.children.begin(), part);
    }
}

// Or the writer would pad tags where comments were.
void forgetLines(xml::Element& element) {
    element.line = 0;
    for (xml::Element& child : element.children) forgetLines(child);
}

xml::Element& childNamed(xml::Element& parent, std::string_view name) {
    return *std::ranges::find(parent.children, name, &xml::Element::name);
}

std::string selfContainedWsdl(const std::string& url, WsdlStyle style) {
    xml::Element definitions = xml::parse(wsdl::files().at("gridgate.wsdl"));
    xml::Element& types = childNamed(definitions, "types");
    std::vector<xml::Element> schemas;
    for (const xml::Element& import : types.children.at(0).children) {
        const std::string file = import.attribute("schemaLocation");
        schemas.push_back(schemaFrom(file));
        if (style == WsdlStyle::Typed && file == "bes-factory.xsd") replaceWildcards(schemas.back());
    }
    types.children = std::move(schemas);
    childNamed(childNamed(childNamed(definitions, "service"), "port"), "address").attributes.at(0).value = url;
    forgetLines(definitions);
    return xml::serialise(definitions) + "\n";
}

}  // namespace

SharedTextPtr ServedWsdl::text() {
    std::call_once(making_, [&] { text_ = std::make_shared<const SharedText>(selfContainedWsdl(url_, style_)); });
    return text_;
}

}  // namespace gridgate::soap
