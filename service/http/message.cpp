#include "service/http/message.h"

#include "model/json.h"

namespace gridgate::http {

std::string Request::xmlCharset() const {
    const std::string type = lowerCase(header("content-type"));
    std::string charset(contains(type, "charset=") ? trim(split(split(type, "charset=")[1], ";")[0]) : "");
    std::erase(charset, '"');
    return charset.starts_with("utf") ? "" : charset;
}

std::string Request::idempotencyKey() const {
    std::string key = header("idempotency-key");
    if (key.starts_with('"')) key.erase(0, 1);
    if (key.ends_with('"')) key.pop_back();
    return key;
}

Response errorResponse(int status, const Error& error) {
    return {status, kJsonType, toJsonText(ErrorDocument::of(error))};
}

}  // namespace gridgate::http
