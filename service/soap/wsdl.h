// The WSDL that the service gives out. It has every schema inside it, so that a client needs no other fetch.
#pragma once

#include "system/shared_text.h"

namespace gridgate::soap {

enum class WsdlStyle {
    Standard,
    Typed,  // with wsdl/typed.xsd in place of the wildcards of OGSA-BES
};

// Threads may share it.
class ServedWsdl {
public:
    // `url` becomes the port's address.
    ServedWsdl(std::string url, WsdlStyle style) : url_(std::move(url)), style_(style) {}

    // Few clients ask for it, so the first call puts it together.
    SharedTextPtr text();

private:
    const std::string url_;
    const WsdlStyle style_;
    std::once_flag making_;
    SharedTextPtr text_;
};

}  // namespace gridgate::soap
