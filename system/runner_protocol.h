// What gridgated may ask of gridgate-runner.
//
// The service sends the runner one end of a new socket pair, and asks on that. A request's first word is its name.
// An answer's is kRunnerDone, followed by the results; or else the number of an ErrorKind, followed by the message.
#pragma once

#include "model/names.h"

namespace gridgate {

// The first request on a socket is one of the first three. After a Become, the rest mirror Actor's functions.
GRIDGATE_NAMED_ENUM(RunnerRequest, OpenSiteFile, BecomeUser, BecomeOperator, Run, MakeFolder, Write, Read, ReadLink,
                    List, MakeLink, OpenInside, ListInside, OpenDraft, CloseDraft, StartTransfers, Remove, StartScript,
                    SignalSession)

constexpr const char* kRunnerDone = "done";

}  // namespace gridgate
