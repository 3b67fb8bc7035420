// A job as a script for sbatch. docs/slurm.md has the mapping.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::slurm {

// A consumable with this prefix is a generic resource of each node; any other is a licence.
constexpr std::string_view kGresPrefix = "gres/";

std::string jobFile(const Launch& launch, const Settings& settings);

// The tag in a job's comment. Anyone can copy a comment, so it counts only for the account that it names.
std::string tagIn(std::string_view comment, std::string_view owner);

// Whether a job may give the name as a NodeProperty.
bool isNodeProperty(std::string_view name);

}  // namespace gridgate::slurm
