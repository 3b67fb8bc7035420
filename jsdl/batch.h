// The jobs of one request, as JSDL. Each document is made only when it is used, since ten thousand trees would take far
// more memory than the request that they came from.
#pragma once

#include <functional>

#include "xml/element.h"

namespace gridgate::jsdl {

constexpr int64_t kLargestBatch = 10'000;

struct Batch {
    using Use = std::function<void(const xml::Element& definition)>;

    int64_t size;

    // Calls `use` with the document at that place, from 0. Throws Error if it cannot be made. An Error from `use` is
    // thrown on, in the terms of what the caller sent.
    std::function<void(int64_t place, const Use& use)> with;

    // The document must outlive the batch.
    static Batch of(const xml::Element& definition) {
        return {1, [&definition](int64_t, const Use& use) { use(definition); }};
    }
};

}  // namespace gridgate::jsdl
