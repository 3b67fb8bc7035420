// The backends, by name.
#pragma once

#include <memory>

#include "backends/backend.h"
#include "config/settings.h"

namespace gridgate {

Strings backendNames();

// Both make the one that `settings` names, or throw Error. The settings must outlive it.
std::unique_ptr<Translator> makeTranslator(const Settings& settings);
std::unique_ptr<Backend> makeBackend(const Settings& settings, System& system);

}  // namespace gridgate
