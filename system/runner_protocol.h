// What gridgated may ask of gridgate-runner.
//
// The service sends the runner one end of a new socket pair, and asks on that. A request's first word is its name.
// An answer's is kRunnerDone, followed by the results; or else the number of an ErrorKind, followed by the message.
#pragma once

#include "model/names.h"

namespace gridgate {

// The first request on a socket is one of the first six. After a Become, the rest mirror UserAccess's functions.
GRIDGATE_NAMED_ENUM(RunnerRequest, OpenSiteFile, MakeJobsDir, MakeAccountFolder, MarkShare, BecomeUser, BecomeOperator,
                    Run, MakeFolder, Write, Read, ReadLink, List, MakeLink, Touch, TryWriting, SpaceIn, FactsInside,
                    ReadInside, ListInside, RemoveInside, WriteDraft, CloseDraft, StartTransfers, Remove, StartScript,
                    SignalSession)

// Started with this one argument, gridgate-runner is a worker for files alone, with the rights of whoever starts it.
constexpr const char* kOwnFilesFlag = "--own-files";

constexpr const char* kRunnerDone = "done";

}  // namespace gridgate
