// The site's part in a job, whatever the backend: its account, program, file systems and staged files.
// site_defaults.h has the queues and native options.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate {

// Throws an Error that names the element which the site does not allow.
void applySiteRules(Launch& launch, const Settings& settings);

// One of those rules: puts the mount point before each word that names a file system.
void resolveFileSystems(JobRequest& request, const Settings& settings);

// Another, which must come before that: works out where each staged file lies.
void placeStagedFiles(JobRequest& request, const Settings& settings);

// Where a job goes if it names no queue, or the first of several; empty if that is left to the scheduler.
std::string defaultQueue(const Settings& settings);

// For a scheduler with no queues of its own, where the site's names are only labels. There is always one.
std::string onlyOrDefaultQueue(const Settings& settings);
Strings queueLabels(const Settings& settings);

}  // namespace gridgate
