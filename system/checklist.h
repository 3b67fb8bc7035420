// Runs checks, and prints a line for each.
#pragma once

#include <fmt/core.h>

#include <functional>

#include "model/url.h"

namespace gridgate {

class Checklist {
public:
    // Thrown by a check that cannot be made here.
    struct Skipped {
        std::string why;
    };

    // Thrown by a check that has found something worth knowing, with which the service can live.
    struct Warning {
        std::string what;
    };

    bool passed() const { return passed_; }

    // `check` says what it found, or throws. True if it passed.
    bool run(std::string_view subject, const std::function<std::string()>& check) {
        try {
            print("ok", subject, check());
            return true;
        } catch (const Skipped& skipped) {
            print("skipped", subject, skipped.why);
        } catch (const Warning& warning) {
            print("warning", subject, warning.what);
        } catch (const std::exception& error) {
            print("FAILED", subject, error.what());
            passed_ = false;
        }
        return false;
    }

private:
    static void print(std::string_view verdict, std::string_view subject, std::string_view detail) {
        fmt::print("{:<8}{}: {}\n", verdict, subject, oneLine(withoutPasswords(std::string(detail))));
        std::fflush(stdout);
    }

    bool passed_ = true;
};

}  // namespace gridgate
