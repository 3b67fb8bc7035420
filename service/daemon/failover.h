// The life of a gateway that shares a database with others. docs/failover.md describes it for administrators.
//
// It starts as a standby, and asks for the lead until it gets it. It then loads the state, and serves. If it loses the
// lead it is cut off: its workers stop, and it answers reads from memory until the database can be reached. Then it
// drops all that it had loaded, and is a standby again.
#pragma once

#include "service/daemon/process.h"

namespace gridgate {

// Returns when the process must stop. Throws Error for a fault at the start that waiting would not mend, such as a
// wrong password. A fault that comes later is logged, and the gateway stands by.
void serveWithStandbys(Process& process);

}  // namespace gridgate
