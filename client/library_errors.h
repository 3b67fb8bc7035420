// The client library's errors, as the Error that the commands report.
#pragma once

#include "gridgate/bes/error.h"
#include "model/error.h"

namespace gridgate::client {

Error errorFrom(const bes::Error& error);

// Runs `action`, and throws Error in place of the library's errors.
template <class Action>
auto translatingErrors(const Action& action) {
    try {
        return action();
    } catch (const bes::Error& error) {
        throw errorFrom(error);
    }
}

}  // namespace gridgate::client
