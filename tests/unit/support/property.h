// Property tests. The seed is fixed, unless RC_PARAMS gives another.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gridgate::test {

// Whether `holds` for many texts made of the given pieces. Prints the smallest for which it does not.
bool forAllTexts(const std::vector<std::string>& pieces, const std::function<bool(const std::string&)>& holds);

// The same, for numbers from `least` up to `limit`.
bool forAllNumbers(int64_t least, int64_t limit, const std::function<bool(int64_t)>& holds);

// The same, for seeds from which a test draws a whole story.
bool forAllSeeds(const std::function<bool(int64_t)>& holds);

// What has broken quoting elsewhere. All of it is valid in XML.
const std::vector<std::string>& awkwardPieces();

}  // namespace gridgate::test
