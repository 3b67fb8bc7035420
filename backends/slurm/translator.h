// What Slurm can do, and requests in its syntax.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::slurm {

class SlurmTranslator : public Translator {
public:
    explicit SlurmTranslator(const Settings& settings) : settings_(settings) {}

    const Capabilities& capabilities() const override;
    std::string jobScript(const Launch& launch) const override;
    std::string reservationText(const ReservationOrder& order) const override;
    std::vector<ChangeCommand> changeCommands(const Alteration& alteration) const override;

private:
    const Settings& settings_;
};

}  // namespace gridgate::slurm
