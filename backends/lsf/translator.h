// What LSF can do, and requests in its syntax.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"
#include "model/zone.h"

namespace gridgate::lsf {

class LsfTranslator : public Translator {
public:
    explicit LsfTranslator(const Settings& settings);

    const Capabilities& capabilities() const override;
    std::string jobScript(const Launch& launch) const override;
    std::string reservationText(const ReservationOrder& order) const override;
    std::vector<ChangeCommand> changeCommands(const Alteration& alteration) const override;

private:
    const Settings& settings_;
    Zone zone_;
};

}  // namespace gridgate::lsf
