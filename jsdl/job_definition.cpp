#include "jsdl/job_definition.h"

#include "jsdl/namespaces.h"
#include "jsdl/sections.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

void readIdentification(xml::Reader& reader, const Element& element, JobRequest& request) {
    const auto project = [&](const Element& inner) {
        if (!request.project.empty() && request.project != xml::token(inner)) {
            inner.fail(ErrorKind::Unsupported, "appears twice, but a job is charged to one project; keep one");
        }
        request.project = xml::token(inner);
    };
    reader.readChildren(element, {{{kJsdl},
                                   {{"JobName", xml::into(request.name, xml::token)},
                                    {"Description", xml::into(request.description, xml::token)},
                                    {.name = "JobAnnotation", .read = xml::addTo(request.annotations), .repeats = true},
                                    {.name = "JobProject", .read = project, .repeats = true}}}});
}

// A job that gives an input must have succeeded, unless AfterAny names it.
void completeDependencies(JobRequest& request) {
    for (const StagedFile& staged : request.staging) {
        if (staged.earlier && !request.afterAny.contains(staged.earlier->job))
            request.after.insert(staged.earlier->job);
    }
    for (const std::string& id : request.after) request.afterAny.erase(id);
}

void readDescription(xml::Reader& reader, const Element& element, JobRequest& request) {
    const std::vector<xml::Rule> rules = {
        {"JobIdentification", [&](const Element& inner) { readIdentification(reader, inner, request); }},
        {"Application", [&](const Element& inner) { readApplication(reader, inner, request); }},
        {"Resources", [&](const Element& inner) { readResources(reader, inner, request); }},
        {.name = "DataStaging",
         .read = [&](const Element& inner) { readStaging(reader, inner, request); },
         .repeats = true,
         .attributes = {"name"}},
    };
    std::vector<xml::Vocabulary> vocabularies = withExtensions(reader, request, {{kJsdl}, rules});
    vocabularies.push_back({{kExtensions}, descriptionRules(request)});
    vocabularies.push_back({{kExtensions}, arcRules(reader, request)});
    reader.readChildren(element, vocabularies);
    reader.ifFaultless([&] { applyTasks(element, request.resources); });
    const Element* spmd = element.find("SPMDApplication");
    if (spmd != nullptr && spmd->uri == kSpmd && !spmd->children.empty())
        reader.ifFaultless([&] { applySpmd(*spmd, request); });
    reader.ifFaultless([&] {
        applyShares(element, request.resources);
        applyPatterns(element, request.program);
        applySubstitutions(element, request);
        completeDependencies(request);
    });
}

void checkHasProgram(const Element& definition, const JobRequest& request) {
    if (request.program.isGiven() || !request.application.empty()) return;
    if (!request.staging.empty() && request.program.arguments.empty() && !request.spmd) return;
    definition.reject("names no program; add an Executable to a POSIXApplication or HPCProfileApplication");
}

// JSDL's attributes are in no namespace, but BES++ puts them into JSDL's when that is the default one. If the element
// has the plain attribute too, the other is left for the reader to refuse.
bool isNeedlesslyQualified(const xml::Attribute& attribute, const Element& element) {
    return !attribute.uri.empty() && (attribute.uri == kJsdl || attribute.uri == element.uri) &&
           std::ranges::count(element.attributes, attribute.name, &xml::Attribute::qualifiedName) == 0;
}

bool hasQualifiedAttributes(const Element& element) {
    const auto isOne = [&](const xml::Attribute& each) { return isNeedlesslyQualified(each, element); };
    return std::ranges::any_of(element.attributes, isOne) ||
           std::ranges::any_of(element.children, hasQualifiedAttributes);
}

Element withPlainAttributes(Element element) {
    for (xml::Attribute& each : element.attributes) {
        if (isNeedlesslyQualified(each, element)) each = {"", each.name, each.name, each.value};
    }
    for (Element& child : element.children) child = withPlainAttributes(std::move(child));
    return element;
}

}  // namespace

JobRequest read(const Element& jobDefinition, const Strings& ignoredNamespaces) {
    if (!jobDefinition.is(kJsdl, "JobDefinition")) {
        jobDefinition.reject("(namespace \"{}\") is not JSDL; a job is a JobDefinition in {}", jobDefinition.uri,
                             kJsdl);
    }
    if (hasQualifiedAttributes(jobDefinition)) return read(withPlainAttributes(jobDefinition), ignoredNamespaces);
    JobRequest request;
    xml::Reader reader(ignoredNamespaces);
    const auto description = [&](const Element& element) { readDescription(reader, element, request); };
    reader.readChildren(jobDefinition, {{{kJsdl}, {{"JobDescription", description}}}});
    reader.ifFaultless([&] { checkHasProgram(jobDefinition, request); });
    reader.finish();
    return request;
}

}  // namespace gridgate::jsdl
