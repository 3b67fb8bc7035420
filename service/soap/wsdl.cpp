#include "service/soap/wsdl.h"

#include <algorithm>

#include "wsdl/files.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate::soap {
namespace {

xml::Element inlineSchema(const xml::Element& import) {
    xml::Element schema = xml::parse(wsdl::files().at(import.attribute("schemaLocation")));
    for (xml::Element& child : schema.children) {
        std::erase_if(child.attributes,
                      [](const xml::Attribute& attribute) { return attribute.name == "schemaLocation"; });
    }
    schema.tail = "\n";
    return schema;
}

// Or the writer would pad tags where comments were.
void forgetLines(xml::Element& element) {
    element.line = 0;
    for (xml::Element& child : element.children) forgetLines(child);
}

xml::Element& childNamed(xml::Element& parent, std::string_view name) {
    return *std::ranges::find(parent.children, name, &xml::Element::name);
}

std::string selfContainedWsdl(const std::string& url) {
    xml::Element definitions = xml::parse(wsdl::files().at("gridgate.wsdl"));
    xml::Element& types = childNamed(definitions, "types");
    std::vector<xml::Element> schemas;
    for (const xml::Element& import : types.children.at(0).children) schemas.push_back(inlineSchema(import));
    types.children = std::move(schemas);
    childNamed(childNamed(childNamed(definitions, "service"), "port"), "address").attributes.at(0).value = url;
    forgetLines(definitions);
    return xml::serialise(definitions) + "\n";
}

}  // namespace

SharedTextPtr ServedWsdl::text() {
    std::call_once(making_, [&] { text_ = std::make_shared<const SharedText>(selfContainedWsdl(url_)); });
    return text_;
}

}  // namespace gridgate::soap
