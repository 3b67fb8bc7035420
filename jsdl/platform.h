// The elements that choose machines, which JSDL and ARDL share. Names may be nested as in JSDL, or bare text.
#pragma once

#include <set>

#include "xml/reader.h"

namespace gridgate::jsdl {

std::set<std::string> candidateHosts(xml::Reader& reader, const xml::Element& element);

// In lower case. Whether a name is one that the cluster has is for the backend to say.
std::string architectureName(xml::Reader& reader, const xml::Element& element);
std::string operatingSystemName(xml::Reader& reader, const xml::Element& element);

}  // namespace gridgate::jsdl
