// What a job has printed.
#pragma once

#include "service/core/context.h"
#include "system/user_file.h"

namespace gridgate {

// Empty if there is nothing, or for errors that go to the same file as the output. Throws Error.
UserFile openOutput(const Context& context, const Job& job, Stream stream);

// The last few lines of its errors, then of what the wrapper and the scheduler printed. What cannot be read is left
// out.
Strings lastWordsOf(const Context& context, const Job& job);

}  // namespace gridgate
