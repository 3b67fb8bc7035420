// Turns untrusted bytes into elements. Any thread may call it.
#pragma once

#include <cstdint>
#include <limits>

#include "xml/element.h"

namespace gridgate::xml {

struct ParseLimits {
    int64_t nesting = 64;
    int64_t nodes = 500'000;  // elements and attributes; without this, a small request could fill the memory
};

// For documents that passed the limits when they were accepted, and for the service's own replies.
constexpr ParseLimits kNoLimits{std::numeric_limits<int64_t>::max(), std::numeric_limits<int64_t>::max()};

// Text keeps every character. Throws Error for malformed XML, a DOCTYPE or a limit.
// An `encoding` overrides what the document says of itself.
Element parse(std::string_view bytes, const ParseLimits& limits = {}, const std::string& encoding = {});

}  // namespace gridgate::xml
