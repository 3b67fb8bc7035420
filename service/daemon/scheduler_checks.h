// The part of --check that asks the scheduler: its lists, its operator's rights, and whether it would take the jobs
// that the settings make.
#pragma once

#include "backends/backend.h"
#include "config/settings.h"
#include "system/checklist.h"

namespace gridgate {

// `accounts` are those that jobs would run as, and may be empty if they are not known. Nothing is submitted. With
// script_as_file, a trial job's folder is made in settings.jobsDir, and removed again.
void checkScheduler(Checklist& checks, Backend& backend, const Settings& settings, System& system,
                    const Strings& accounts);

// Throws an Error that names a VO whose jobs the backend cannot translate.
void checkVosTranslate(const Settings& settings);

// Marks the job categories that the backend cannot translate, so that they are not offered. Gives a warning for each.
Strings withdrawUnusableCategories(Settings& settings);

}  // namespace gridgate
