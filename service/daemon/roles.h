// How a gateway that shares a database answers in each of its roles. Every reply names the role in its Gridgate-Role
// header, so that load balancers and clients can find the leader.
#pragma once

#include "service/http/exchange.h"
#include "service/store/lead.h"

namespace gridgate {

// Answers every request with 503, and `why` as the reason.
http::Handler asStandby(std::function<std::string()> why);

// Passes requests on to `handler`. Once the lead is lost, it passes on only those that may be reads, and a write that
// was under way gets no answer, since nobody can tell what came of it.
// While `isHandingOver` holds, a 503 sends its caller on to the next leader.
http::Handler asLeader(const Lead& lead, const std::atomic<bool>& isHandingOver, http::Handler handler);

}  // namespace gridgate
