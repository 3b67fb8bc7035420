// What HTCondor can do, and requests in its syntax.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::htcondor {

constexpr const char* kNoReservations = "the htcondor backend has no reservations";

class HtCondorTranslator : public Translator {
public:
    explicit HtCondorTranslator(const Settings& settings) : settings_(settings) {}

    const Capabilities& capabilities() const override;
    std::string jobScript(const Launch& launch) const override;
    std::string jobDescription(const Launch& launch) const override;
    std::string reservationText(const ReservationOrder& order) const override;

private:
    const Settings& settings_;
};

}  // namespace gridgate::htcondor
