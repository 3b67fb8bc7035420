// What a credential proves.
#pragma once

#include "service/records/caller.h"

namespace gridgate {

struct Identity {
    std::string name{};
    Strings attributes{};                     // VOMS attributes or a token's groups, as the gridmap names them
    std::string whyIgnored{};                 // if it carried attributes that could not be verified
    std::map<Right, std::string> withheld{};  // what this credential does not allow, and why
};

}  // namespace gridgate
