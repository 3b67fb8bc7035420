// The routes under /v1 that answer a GET from the service's own data.
#pragma once

#include "model/json.h"
#include "service/core/core.h"
#include "service/http/message.h"
#include "service/web/info_renderer.h"

namespace gridgate {

// These throw Error for a bad parameter.
http::Response getList(InfoRenderer& info, InfoKind kind, const Caller& caller, const http::Request& request);
http::Response getUsage(const Context& context, const Caller& caller, const http::Request& request);

template <Record Reply>
http::Response jsonResponse(const Reply& reply) {
    return {.contentType = http::kJsonType, .body = toJsonText(reply)};
}

}  // namespace gridgate
