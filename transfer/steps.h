// Carries out an order for one file, in such a way that it can be killed at any moment and repeated.
#pragma once

#include "transfer/order.h"

namespace gridgate::transfer {

// Throws Error, which is Unavailable only if it may pass.
void carryOutForOneFile(const Order& order);

}  // namespace gridgate::transfer
