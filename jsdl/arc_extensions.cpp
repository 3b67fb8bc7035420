// The extensions that carry what ARC's job languages can say and JSDL cannot.
#include "jsdl/namespaces.h"
#include "jsdl/sections.h"
#include "model/versions.h"

namespace gridgate::jsdl {
namespace {

xml::Rule repeated(std::string_view name, Strings& texts) {
    return {.name = name,
            .read = [&texts](const xml::Element& element) { texts.push_back(xml::exactText(element)); },
            .repeats = true,
            .emptyMatters = true};
}

WantedEnvironment readEnvironment(xml::Reader& reader, const xml::Element& element) {
    WantedEnvironment wanted{element.attribute("name"), element.attribute("comparison")};
    if (wanted.name.empty()) element.reject("needs a name attribute");
    if (wanted.comparison == "=") wanted.comparison.clear();
    if (!isAmong(wanted.comparison, Strings{"", "!=", "<", "<=", ">", ">="}))
        element.reject("has the comparison \"{}\"; it must be =, !=, <, <=, > or >=", excerpt(wanted.comparison));
    if (!wanted.comparison.empty() && VersionedName::of(wanted.name).version.empty())
        element.reject("has the comparison {}, but {} has no version", wanted.comparison, excerpt(wanted.name));
    const std::string optional = element.attribute("optional");
    if (!optional.empty() && !xml::parseBoolean(optional)) element.reject("must have true or false as optional");
    wanted.isOptional = xml::parseBoolean(optional).value_or(false);
    reader.readChildren(element, {{{kExtensions}, {repeated("Option", wanted.options)}}});
    return wanted;
}

ArcDetails readDetails(xml::Reader& reader, const xml::Element& element) {
    ArcDetails details;
    reader.readChildren(element, {{{kExtensions},
                                   {{"Original", xml::into(details.original, xml::exactText)},
                                    repeated("Note", details.notes),
                                    {"Restarts", xml::into(details.restarts, xml::wholeNumber)},
                                    {"LogFolder", xml::into(details.logFolder, xml::token)},
                                    repeated("NamedOutput", details.outputs)}}});
    return details;
}

}  // namespace

std::vector<xml::Rule> arcRules(xml::Reader& reader, JobRequest& request) {
    const auto environment = [&](const xml::Element& element) {
        request.environments.push_back(readEnvironment(reader, element));
    };
    return {{.name = "RuntimeEnvironment",
             .read = environment,
             .repeats = true,
             .emptyMatters = true,
             .attributes = {"name", "comparison", "optional"}},
            {"Delegation", xml::into(request.delegation, xml::token)},
            {"ArcDetails", reader.into(request.arc, readDetails)}};
}

}  // namespace gridgate::jsdl
