// What may be done about a stuck job, and doing it.
#pragma once

#include "service/core/yielder.h"
#include "service/health/rules.h"

namespace gridgate::health {

struct Plan {
    enum class Step { Repair, Wait, Tell };

    Step step;
    std::string text{};  // what gridgate does or would do, or why it cannot
};

Plan planFor(const Context& context, const Patient& patient, Remedy remedy, const Case& history);

// "release it"
std::string_view wordsFor(Remedy remedy);

// For each job, why it failed; empty if it did not.
Strings carryOut(const Context& context, Yielder& yielder, Remedy remedy, const std::vector<Job>& jobs);

}  // namespace gridgate::health
