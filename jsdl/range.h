// JSDL's ranges, reduced to the one number that a scheduler takes. A bare number is read as an exact value.
// Each function throws Error if the element is no range, or allows no usable value.
#pragma once

#include <optional>

#include "model/size.h"
#include "model/time.h"
#include "xml/reader.h"

namespace gridgate::jsdl {

constexpr int64_t kLargestCount = 1'000'000'000;

// The least whole number that the range allows.
int64_t leastWholeNumber(xml::Reader& reader, const xml::Element& range);

// The same, but at least 1.
int64_t leastCount(xml::Reader& reader, const xml::Element& range);

// The least size that the range allows, or nothing if that is zero.
std::optional<MinimumSize> leastSize(xml::Reader& reader, const xml::Element& range);

// The greatest finite bound, or nothing if the range sets no limit.
std::optional<Seconds> timeLimit(xml::Reader& reader, const xml::Element& range);

}  // namespace gridgate::jsdl
