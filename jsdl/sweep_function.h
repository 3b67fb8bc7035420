// The values that a sweep assigns: a list, or a loop that is never written out.
#pragma once

#include "xml/reader.h"

namespace gridgate::jsdl {

class SweepFunction {
public:
    // From Values, LoopInteger or LoopDouble. Throws Error if it gives no value.
    SweepFunction(xml::Reader& reader, const xml::Element& element);

    int64_t size() const;
    std::string at(int64_t index) const;

private:
    void readLoop(xml::Reader& reader, const xml::Element& loop);

    Strings values_;

    // A loop counts in units of its last decimal, so that 0.1 three times is 0.3.
    int decimals_ = 0;
    int64_t start_ = 0;
    int64_t step_ = 1;
    int64_t steps_ = 0;
    std::vector<int64_t> skipped_;  // for each step that is an Exception, in order, the number of values before it
};

}  // namespace gridgate::jsdl
