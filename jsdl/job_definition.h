// Reads a JSDL document. Every element is taken into the request or refused by name.
#pragma once

#include "model/job_request.h"
#include "xml/element.h"

namespace gridgate::jsdl {

// Throws an Error that lists each problem with its line. Elements in the ignored namespaces are passed over.
JobRequest read(const xml::Element& jobDefinition, const Strings& ignoredNamespaces = {});

}  // namespace gridgate::jsdl
