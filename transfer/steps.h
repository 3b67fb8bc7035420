// Carries out an order, with this process's own rights. It may be killed at any point and given the order again.
#pragma once

#include "transfer/order.h"

namespace gridgate::transfer {

void carryOut(const Order& order);

}  // namespace gridgate::transfer
