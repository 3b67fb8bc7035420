// The shapes of Slurm's output: tables, lines of Name=value, host lists and times.
#pragma once

#include <functional>

#include "model/text.h"
#include "model/time.h"

namespace gridgate::slurm {

using Cells = std::vector<std::string_view>;

// A table from squeue or sinfo. They print names and comments raw, newlines and all, so cells are parted by a marker
// that no job's owner can know beforehand.
class Table {
public:
    Table(Strings columns, const std::string& secret);

    // The value for --Format.
    std::string format() const;

    // Gives each row after the heading to `read`; those that it declines, or that have other columns, are added to
    // `unreadable`. False if there is no heading, and so no table.
    bool forEachRow(std::string_view text, Strings& unreadable, const std::function<bool(const Cells&)>& read) const;

private:
    Strings columns_;
    std::string cellEnd_;
    std::string rowEnd_;
};

// Empty for each of Slurm's ways to say "nothing".
std::string_view given(std::string_view value);

// In a line from `scontrol --oneliner`, the word after the first "name=", if it is given.
std::string_view valueIn(std::string_view line, std::string_view name);

Strings commaSeparated(std::string_view text);

// "n[01-02,7],gpu" is n01, n02, n7 and gpu. Empty if the list is malformed, or longer than any cluster.
Strings expandHosts(std::string_view list);

// As printed with SLURM_TIME_FORMAT=%s.
std::optional<Time> epochTime(std::string_view text);

}  // namespace gridgate::slurm
