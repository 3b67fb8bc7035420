// The real files in a scratch folder, with a clock that moves only when told to.
#pragma once

#include <atomic>

#include "support/check.h"
#include "system/posix_system.h"
#include "system/random.h"

namespace gridgate::test {

class TestSystem : public PosixSystem {
public:
    TestSystem() { PosixSystem::makeFolder(folder); }
    ~TestSystem() override {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    Instant now() const override { return clock; }
    Moment steadyNow() const override { return steadyClock; }

    void advance(Milliseconds time) {
        clock = clock.load() + time;
        steadyClock = steadyClock.load() + time;
    }

    void write(const Path& path, std::string_view text) override {
        if (diskIsFull) fail(ErrorKind::Unavailable, "cannot write {}: No space left on device", path.native());
        PosixSystem::write(path, text);
    }

    const Path folder = std::filesystem::temp_directory_path() / ("gg-unit-" + randomHex(6));
    std::atomic<Instant> clock{at("2031-03-04T09:00:00Z")};
    std::atomic<Moment> steadyClock{Moment(Seconds(1000))};
    bool diskIsFull = false;
};

}  // namespace gridgate::test
