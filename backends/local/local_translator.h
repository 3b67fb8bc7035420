// What a request means on this one machine.
#pragma once

#include "backends/local/local_job.h"
#include "config/settings.h"

namespace gridgate::local {

class LocalTranslator : public Translator {
public:
    explicit LocalTranslator(const Settings& settings);

    const Capabilities& capabilities() const override;
    std::string jobScript(const Launch& launch) const override;
    std::string reservationText(const ReservationOrder& order) const override;

    const std::string& hostName() const { return host_.hostName; }
    Room capacity() const { return capacity_; }

    // Both throw Error if this is not the kind of machine that is asked for.
    Room needOf(const JobRequest& request) const;
    Room needOf(const ReservationOrder& order) const;

    // Throws Error if the machine does not have the GPUs that are asked for.
    void checkGpus(const Resources& resources) const;

private:
    void checkPlatform(const std::set<std::string>& hosts, const std::string& architecture,
                       const std::string& operatingSystem) const;

    const Settings& settings_;
    HostInfo host_;
    Room capacity_;
};

}  // namespace gridgate::local
