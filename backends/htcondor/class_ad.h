// The ClassAds that HTCondor's commands print with -json, and the ids of jobs.
#pragma once

#include <map>
#include <variant>

#include "backends/command/parsed.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate::htcondor {

// A job's owner may set nearly any attribute to anything, so an expression or a value of the wrong type counts as
// absent. Letter case does not matter in names.
class ClassAd {
public:
    static Parsed<ClassAd> parse(std::string_view listing);

    std::string text(std::string_view name) const;
    std::optional<bool> flag(std::string_view name) const;

    // Never negative, and never so large that it overflows as a size in MiB.
    std::optional<double> number(std::string_view name) const;
    std::optional<int64_t> count(std::string_view name) const;
    std::optional<Bytes> size(std::string_view name, int64_t unit) const;
    std::optional<Time> time(std::string_view name) const;

private:
    static std::optional<ClassAd> fromJson(std::string_view json);

    template <class T>
    std::optional<T> value(std::string_view name) const;

    std::map<std::string, std::variant<std::string, double, bool>> values_;
};

// "cluster.process"
bool isJobId(std::string_view text);

// An expression that is true for these jobs only.
std::string amongJobs(const Strings& ids);

}  // namespace gridgate::htcondor
