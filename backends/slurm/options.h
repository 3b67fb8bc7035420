// The #SBATCH lines of one script.
#pragma once

#include "backends/translator.h"

namespace gridgate::slurm {

class Options {
public:
    // The value must be safe already. An empty one adds nothing.
    void add(std::string_view name, std::string_view value);
    void addFlag(std::string_view name);

    // Comes after all the others. Throws Error if it would override one of them, or what the service relies on.
    void addNative(const NativeOption& option);

    const std::string& text() const { return text_; }

private:
    Strings names_;
    std::string text_;
};

}  // namespace gridgate::slurm
