// Carries out any order. One for a folder, or for a path with wildcards, becomes an order for each file.
//
// A file of exactly the order's name always wins over a wildcard in that name. The files go in the order of their
// paths, and a second journal has the last that is known to be done, so a repeat goes on from about there.
#pragma once

#include "transfer/order.h"

namespace gridgate::transfer {

// Throws Error, which is Unavailable only if it may pass.
void carryOut(const Order& order);

}  // namespace gridgate::transfer
