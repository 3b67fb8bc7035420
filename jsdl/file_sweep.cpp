#include "jsdl/file_sweep.h"

#include "jsdl/namespaces.h"

namespace gridgate::jsdl {

xml::Element FileToken::substitution(const std::string& value) const {
    static const auto scope = std::make_shared<const xml::Scope>(xml::Scope{{{"", std::string(kExtensions)}}, nullptr});
    xml::Element element;
    element.uri = kExtensions;
    element.name = element.qualifiedName = "Substitution";
    element.attributes = {{"", "file", "file", file}, {"", "token", "token", token}};
    element.text = value;
    element.scope = scope;
    element.line = line;
    return element;
}

std::vector<FileToken> readFileSweep(xml::Reader& reader, const xml::Element& element) {
    Strings files;
    std::vector<FileToken> tokens;
    const auto file = [&](const xml::Element& inner) {
        const xml::Read shared = xml::unsupported("each member needs a copy in its own folder, so remove it");
        reader.readChildren(inner,
                            {{{kJsdl, kFileSweep}, {{"FileName", xml::addTo(files)}, {"FilesystemName", shared}}}});
    };
    const auto token = [&](const xml::Element& inner) {
        if (inner.attribute("value").empty()) inner.reject("needs a value attribute, with the text to replace");
        tokens.push_back({"", inner.attribute("value"), std::nullopt, element.line});
        for (const xml::Attribute& attribute : inner.attributes) {
            if (attribute.qualifiedName == "assignDefault") tokens.back().usual = attribute.value;
        }
    };
    reader.readChildren(element, {{{kFileSweep, kSweep},
                                   {{.name = "TemplateFile", .read = file, .repeats = true},
                                    {.name = "FileToken",
                                     .read = token,
                                     .repeats = true,
                                     .emptyMatters = true,
                                     .attributes = {"value", "assignDefault"}}}}});
    if (files.empty() || tokens.empty()) element.reject("needs a TemplateFile with a FileName, and a FileToken");
    constexpr size_t kMost = 1000;
    if (files.size() * tokens.size() > kMost)
        element.fail(ErrorKind::TooLarge, "has over {} pairs of a file and a token", kMost);

    std::vector<FileToken> all;
    for (const std::string& name : files) {
        for (const FileToken& each : tokens) all.emplace_back(each).file = name;
    }
    return all;
}

}  // namespace gridgate::jsdl
