// The #SBATCH lines of one script.
#pragma once

#include "backends/translator.h"

namespace gridgate::slurm {

// sbatch takes only one of these.
constexpr std::string_view kMemoryOptions = "--mem --mem-per-cpu --mem-per-gpu";

// Each of these may need more than one node.
constexpr std::string_view kSpreadingOptions =
    "--nodes --nodelist --nodefile --ntasks --ntasks-per-node --ntasks-per-gpu --gpus --spread-job";

class Options {
public:
    // The value must be safe already. An empty one adds nothing.
    void add(std::string_view name, std::string_view value);
    void addFlag(std::string_view name);

    // A default with one of these names is dropped, since the job has decided that in another way.
    void keepFromDefaults(const Strings& options);

    // Comes after all the others. Throws Error if it would override one of them, or what the service relies on.
    void addNative(const NativeOption& option);

    const std::string& text() const { return text_; }

private:
    bool isSet(const std::string& name) const;

    Strings names_;
    Strings decided_;  // by native options, or kept from defaults
    std::string text_;
};

// The lines that Options has put into a script, as arguments for sbatch.
Strings argumentsIn(std::string_view script);

}  // namespace gridgate::slurm
