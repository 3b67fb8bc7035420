// What a parser makes of a listing. A record that cannot be read spoils no other.
#pragma once

#include "model/text.h"

namespace gridgate {

template <class T>
struct Parsed {
    std::vector<T> records{};
    Strings unreadable{};
    bool saysEmpty = false;  // without this or any record, the output is not a listing at all
};

}  // namespace gridgate
