// The WSDL that the service gives out. It has every schema inside it, so that a client needs no other fetch.
#pragma once

#include "system/shared_text.h"

namespace gridgate::soap {

// Threads may share it.
class ServedWsdl {
public:
    // `url` becomes the port's address.
    explicit ServedWsdl(std::string url) : url_(std::move(url)) {}

    // Few clients ask for it, so the first call puts it together.
    SharedTextPtr text();

private:
    const std::string url_;
    std::once_flag making_;
    SharedTextPtr text_;
};

}  // namespace gridgate::soap
