// The service on one open store, with its backend and front ends. With SQLite there is one for the life of the process.
// With PostgreSQL there is a new one each time that the process takes the lead.
#pragma once

#include "service/daemon/process.h"
#include "service/daemon/service.h"
#include "service/rest/front_end.h"

namespace gridgate {

// Nothing unless the site has named a key of its own.
std::optional<Sealer> sealerOf(const Settings& settings, System& system);

class Gateway {
public:
    // Loads the stored state and starts the workers. Throws Error if it cannot.
    Gateway(Process& process, Store& store);

    // For an http::Server, which must stop before this object is destroyed.
    std::unique_ptr<http::Exchange> open(const http::Request& request) const;

    // See Process::runWhile().
    bool runWhile(const std::function<bool()>& goesOn);

    // Answers the requests that are waiting, and kills the commands that are running.
    void interrupt();

    // The same, and also stops the workers and the streams of events. What is in memory can still be read.
    void halt();

private:
    Process& process_;
    FencedSystem fenced_;
    const std::unique_ptr<Authenticator> authenticator_;
    const std::unique_ptr<Backend> backend_;
    Service service_;
    const rest::FrontEnd rest_;
    http::Routes routes_;
};

}  // namespace gridgate
