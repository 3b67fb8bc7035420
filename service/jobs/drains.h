// What an administrator has told to take no new work: the whole service, queues, or VOs. It outlasts a restart. Threads
// may share it.
#pragma once

#include "config/reloadable.h"
#include "service/store/store.h"

namespace gridgate {

class Drains {
public:
    explicit Drains(Store& store) : store_(store), draining_(store.draining()) {}

    Draining now() const { return draining_.get(); }

    // Resuming the whole service leaves queues and VOs as they are. Gives all that is drained afterwards.
    Draining change(const DrainScope& scope, bool isAccepting);

    // Throws a NotAccepting Error if the service, that VO, or any of those queues is drained.
    void requireOpen(const std::string& vo, const Strings& queues = {}) const;

private:
    Store& store_;
    Mutex changing_;
    Reloadable<Draining> draining_;
};

}  // namespace gridgate
