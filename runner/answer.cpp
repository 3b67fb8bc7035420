#include "runner/answer.h"

#include "model/error.h"
#include "system/runner_protocol.h"

namespace gridgate::runner {

bool answer(const Channel& service, const std::function<Message()>& action) {
    Message reply;
    try {
        reply = action();
        reply.words.insert(reply.words.begin(), kRunnerDone);
    } catch (const Error& error) {
        reply = {{std::to_string(static_cast<int>(error.kind())), error.what()}};
    }
    service.send(reply);
    return reply.words.front() == kRunnerDone;
}

}  // namespace gridgate::runner
