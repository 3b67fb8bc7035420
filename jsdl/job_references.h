// The places where a job's document names other jobs: After, AfterAny, and a Source of the form job:ID/PATH.
#pragma once

#include <functional>
#include <optional>

#include "xml/element.h"

namespace gridgate::jsdl {

constexpr std::string_view kJobScheme = "job:";

// The job that this child of a JobDescription names, if it names one.
std::optional<std::string> jobNamedIn(const xml::Element& child);

// The child must name one.
void renameJobIn(xml::Element& child, const std::string& id);

// Whether the JobDefinition names a job for which `holds` is true.
bool namesJob(const xml::Element& definition, const std::function<bool(const std::string&)>& holds);

// Puts what `rename` gives in the place of each job that the JobDefinition names.
void renameJobs(xml::Element& definition,
                const std::function<std::string(const std::string& id, const xml::Element&)>& rename);

}  // namespace gridgate::jsdl
