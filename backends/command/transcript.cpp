#include "backends/command/transcript.h"

#include <fcntl.h>

#include "model/error.h"
#include "model/json.h"
#include "system/log.h"

namespace gridgate {

Transcript::Transcript(const Path& file, Strings secretVariables) : secretVariables_(std::move(secretVariables)) {
    if (file.empty()) return;
    file_ = Descriptor(::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (!file_) failWithErrno("write log.commands", file.native());
}

void Transcript::add(Instant begun, Instant ended, const std::string& account, const Command& command,
                     const CommandOutput& output) const {
    if (!file_) return;
    Environment environment = command.environment;
    for (auto& [name, value] : environment) {
        if (isAmong(name, secretVariables_)) value = "(not shown)";
    }
    const Json entry = {{"Time", formatTime(toTime(begun))},
                        {"Milliseconds", (ended - begun).count()},
                        {"Account", account},
                        {"Arguments", command.arguments},
                        {"Environment", environment},
                        {"Input", command.input},
                        {"Exit", output.exitCode ? Json(*output.exitCode) : Json(output.cutShort)},
                        {"Output", output.out},
                        {"Error", output.err}};
    try {
        file_.write(entry.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n", "log.commands");
    } catch (const Error& error) {
        log::warning("{}", error.what());
    }
}

}  // namespace gridgate
