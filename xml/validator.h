// Checks the form of a JSDL or ARDL document against the schemas in wsdl/. Any thread may call it.
#pragma once

#include <vector>

#include "model/error.h"

namespace gridgate::xml {

// Every place where the document breaks its schema. Throws Error if the bytes are not XML.
std::vector<Problem> schemaProblems(std::string_view bytes);

}  // namespace gridgate::xml
