// Takes the files out of an archive that is one of a job's inputs.
#pragma once

#include "system/confined.h"

namespace gridgate::transfer {

// Writes the files and folders of a tar or zip archive beside it. It is safe to repeat. Throws Error for an entry of
// any other kind, for one that would lie elsewhere, and if the files come to more than `most`.
void unpack(const ConfinedPath& place, Bytes most);

}  // namespace gridgate::transfer
