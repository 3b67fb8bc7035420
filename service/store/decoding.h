// Stored records, read back. Private to this folder.
#pragma once

#include "model/error.h"
#include "model/json.h"

namespace gridgate {

template <class T>
T decode(std::string_view record, const std::string& file) {
    try {
        return fromJson<T>(Json::parse(record));
    } catch (const std::exception& error) {
        fail(ErrorKind::Unavailable, "{} has a damaged record ({}): {}", file, error.what(), excerpt(record));
    }
}

template <class T>
std::vector<T> decodeAll(const Strings& records, const std::string& file) {
    std::vector<T> decoded;
    decoded.reserve(records.size());
    for (const std::string& record : records) decoded.push_back(decode<T>(record, file));
    return decoded;
}

}  // namespace gridgate
