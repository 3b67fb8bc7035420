// The #SBATCH lines of one script.
#pragma once

#include "backends/translator.h"

namespace gridgate::slurm {

// sbatch takes only one of these.
constexpr std::string_view kMemoryOptions = "--mem --mem-per-cpu --mem-per-gpu";

// Each of these may need more than one node.
constexpr std::string_view kPlacementOptions =
    "--nodes --nodelist --nodefile --ntasks --ntasks-per-node --ntasks-per-gpu --gpus --spread-job";

class Options {
public:
    // The value must be safe already. An empty one adds nothing.
    void add(std::string_view name, std::string_view value);
    void addFlag(std::string_view name);

    // Comes after all the others. Throws Error if it would override one of them, or what the service relies on.
    void addNative(const NativeOption& option);

    const std::string& text() const { return text_; }

private:
    bool isSet(const std::string& name) const;

    Strings names_;
    Strings nativeNames_;
    std::string text_;
};

}  // namespace gridgate::slurm
