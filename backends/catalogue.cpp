#include "backends/catalogue.h"

#include "backends/gridengine/backend.h"
#include "backends/htcondor/backend.h"
#include "backends/loadleveler/backend.h"
#include "backends/local/local_backend.h"
#include "backends/lsf/backend.h"
#include "backends/pbs/backend.h"
#include "backends/slurm/backend.h"
#include "model/error.h"

namespace gridgate {
namespace {

template <class Made, class Interface, class... Args>
std::unique_ptr<Interface> make(Args... args) {
    return std::make_unique<Made>(args...);
}

struct CatalogueEntry {
    std::string_view name;
    std::unique_ptr<Translator> (*translator)(const Settings&);
    std::unique_ptr<Backend> (*backend)(const Settings&, System&);
};

constexpr CatalogueEntry kCatalogue[] = {
    {"local", make<local::LocalTranslator>, make<local::LocalBackend>},
    {"loadleveler", make<loadleveler::LoadLevelerTranslator>, make<loadleveler::LoadLevelerBackend>},
    {"slurm", make<slurm::SlurmTranslator>, make<slurm::SlurmBackend>},
    {"gridengine", make<gridengine::GridEngineTranslator>, make<gridengine::GridEngineBackend>},
    {"htcondor", make<htcondor::HtCondorTranslator>, make<htcondor::HtCondorBackend>},
    {"lsf", make<lsf::LsfTranslator>, make<lsf::LsfBackend>},
    {"pbs", make<pbs::PbsTranslator>, make<pbs::PbsBackend>},
};

const CatalogueEntry& entryFor(const std::string& name) {
    const auto* entry = std::ranges::find(kCatalogue, name, &CatalogueEntry::name);
    if (entry == std::end(kCatalogue)) {
        fail(ErrorKind::Invalid, "there is no backend \"{}\"; use one of: {}", excerpt(name),
             join(backendNames(), ", "));
    }
    return *entry;
}

}  // namespace

Strings backendNames() {
    Strings names;
    for (const CatalogueEntry& entry : kCatalogue) names.emplace_back(entry.name);
    return names;
}

std::unique_ptr<Translator> makeTranslator(const Settings& settings) {
    return entryFor(settings.backend).translator(settings);
}

std::unique_ptr<Backend> makeBackend(const Settings& settings, System& system) {
    return entryFor(settings.backend).backend(settings, system);
}

}  // namespace gridgate
