// A Unix account that jobs run as.
#pragma once

#include <string>

#include "model/text.h"

namespace gridgate {

struct Account {
    std::string name{};
    std::string home{};
    Strings groups{};  // the primary one first
};

}  // namespace gridgate
