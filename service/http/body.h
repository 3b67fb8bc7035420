// A response's body. It is a list of shared texts, so that a long one can go to many clients without being copied,
// whatever envelope is put around it.
#pragma once

#include <vector>

#include "system/shared_text.h"

namespace gridgate::http {

class Body {
public:
    Body() = default;
    Body(std::string text) { add(std::move(text)); }
    Body(const SharedTextPtr& text) { add(text); }

    Body& add(std::string text) { return add(std::make_shared<const SharedText>(std::move(text))); }
    Body& add(const SharedTextPtr& text);

    // Puts one text at the start and another at the end.
    void frame(std::string before, std::string after);

    size_t size() const;

    // The size of the texts that only this body holds, which is the memory that it costs.
    size_t unsharedSize() const;

    // The bytes to send, in order. They last as long as the body.
    const std::vector<std::string_view>& parts() const { return parts_; }

    // The same body in gzip's format, joined from the texts' own compressed forms.
    Body gzipped() const;
    bool isGzipped() const { return gzipped_; }

private:
    std::vector<SharedTextPtr> texts_;
    std::vector<std::string_view> parts_;  // into the texts
    bool gzipped_ = false;
};

}  // namespace gridgate::http
