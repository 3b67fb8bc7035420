#include "service/auth/audit.h"

#include <fcntl.h>

#include "model/error.h"
#include "model/json.h"
#include "system/log.h"

namespace gridgate {

AuditLog::AuditLog(Path file) : path_(std::move(file)) {
    if (path_.empty()) return;
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640));
    if (!file_) failWithErrno("write the audit log", path_.native());
}

void AuditLog::write(const AuditEntry& entry) {
    if (!file_) return;
    try {
        file_.write(toJson(entry).dump() + "\n", path_.native());
        failing_ = false;
    } catch (const Error& error) {
        if (!failing_.exchange(true)) log::error("requests are going unaudited: {}", error.what());
    }
}

}  // namespace gridgate
