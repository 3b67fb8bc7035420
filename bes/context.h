// Ownership of a gSOAP context. This header is not installed.
#pragma once

#include <stdsoap2.h>

#include <memory>
#include <new>

namespace gridgate::bes {

struct FreeContext {
    void operator()(soap* context) const {
        soap_destroy(context);
        soap_end(context);
        soap_free(context);
    }
};

using Context = std::unique_ptr<soap, FreeContext>;

inline Context newContext(soap_mode input, soap_mode output) {
    Context context(soap_new2(input, output));
    if (!context) throw std::bad_alloc();
    context->recv_maxlength = 0;  // a file or a list may be longer than the engine's 2 GiB
    return context;
}

}  // namespace gridgate::bes
