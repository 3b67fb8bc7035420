// What PBS can do, and requests in its syntax.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::pbs {

class PbsTranslator : public Translator {
public:
    explicit PbsTranslator(const Settings& settings);

    const Capabilities& capabilities() const override { return capabilities_; }
    std::string jobScript(const Launch& launch) const override;
    std::string reservationText(const ReservationOrder& order) const override;
    std::vector<ChangeCommand> changeCommands(const Alteration& alteration) const override;

private:
    const Settings& settings_;
    Capabilities capabilities_;
};

}  // namespace gridgate::pbs
