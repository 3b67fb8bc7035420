#include "jsdl/job_references.h"

#include "jsdl/namespaces.h"

namespace gridgate::jsdl {
namespace {

// The element whose text has the id. Null if the child names no job.
template <class Element>
Element* referenceIn(Element& child) {
    if (child.is(kExtensions, "After") || child.is(kExtensions, "AfterAny")) return &child;
    Element* at = child.is(kJsdl, "DataStaging") ? &child : nullptr;
    for (const std::string_view name : {"Source", "URI"}) {
        if (at == nullptr || (name == "URI" && at->children.empty())) break;
        const auto found = std::ranges::find(at->children, name, &xml::Element::name);
        at = found == at->children.end() ? nullptr : &*found;
    }
    return at != nullptr && trim(at->text).starts_with(kJobScheme) ? at : nullptr;
}

}  // namespace

std::optional<std::string> jobNamedIn(const xml::Element& child) {
    const xml::Element* reference = referenceIn(child);
    if (reference == nullptr) return std::nullopt;
    const std::string_view text = trim(reference->text);
    return std::string(reference == &child ? text : split(text.substr(kJobScheme.size()), "/").front());
}

void renameJobIn(xml::Element& child, const std::string& id) {
    const size_t length = jobNamedIn(child).value().size();
    xml::Element& reference = *referenceIn(child);
    reference.text =
        std::string(trim(reference.text)).replace(&reference == &child ? 0 : kJobScheme.size(), length, id);
}

bool namesJob(const xml::Element& definition, const std::function<bool(const std::string&)>& holds) {
    const xml::Element* description = definition.child("JobDescription");
    return description != nullptr && std::ranges::any_of(description->children, [&](const xml::Element& child) {
               const std::optional<std::string> id = jobNamedIn(child);
               return id && holds(*id);
           });
}

void renameJobs(xml::Element& definition,
                const std::function<std::string(const std::string&, const xml::Element&)>& rename) {
    for (xml::Element& description : definition.children) {
        if (description.name != "JobDescription") continue;
        for (xml::Element& child : description.children) {
            if (const std::optional<std::string> id = jobNamedIn(child)) renameJobIn(child, rename(*id, child));
        }
    }
}

}  // namespace gridgate::jsdl
