#include "system/answer.h"

#include "model/error.h"
#include "system/runner_protocol.h"

namespace gridgate {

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

Message resultsIn(std::optional<Message> answer, std::string_view program) {
    if (!answer || answer->words.empty()) fail(ErrorKind::Unavailable, "{}'s process ended without an answer", program);
    if (answer->words.front() != kRunnerDone) {
        fail(static_cast<ErrorKind>(parseNumber<int>(answer->words.front()).value_or(0)), "{}", answer->words.back());
    }
    answer->words.erase(answer->words.begin());
    return std::move(*answer);
}

}  // namespace gridgate
