// The text in a job's document that a sweep replaces.
#pragma once

#include "xml/reader.h"
#include "xml/xpath.h"

namespace gridgate::jsdl {

struct SweepParameter {
    xml::Place place{};
    size_t offset = 0;  // in bytes of the original text
    size_t length = std::string::npos;
    int line = 0;

    bool overlaps(const SweepParameter& other) const;
};

// From a DocumentNode. `xpath` is over `job`. Throws Error unless it matches one piece of text.
SweepParameter readParameter(xml::Reader& reader, const xml::Element& node, xml::Element& job, xml::XPath& xpath);

}  // namespace gridgate::jsdl
