// What LoadLeveler can do, and requests in its syntax.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"
#include "model/zone.h"

namespace gridgate::loadleveler {

class LoadLevelerTranslator : public Translator {
public:
    explicit LoadLevelerTranslator(const Settings& settings);

    const Capabilities& capabilities() const override { return capabilities_; }
    std::string jobScript(const Launch& launch) const override;
    std::string reservationText(const ReservationOrder& order) const override;
    std::vector<ChangeCommand> changeCommands(const Alteration& alteration) const override;

private:
    const Settings& settings_;
    Zone zone_;
    Capabilities capabilities_;
};

}  // namespace gridgate::loadleveler
