// LSF has one name, the host type, for a host's architecture and operating system. Sites add their own.
#pragma once

#include "config/settings.h"
#include "model/text.h"

namespace gridgate::lsf {

class HostTypes {
public:
    explicit HostTypes(const LsfSettings& settings);

    // For JSDL's names. They throw an Error if there is no such type.
    Strings withArchitecture(const std::string& name) const;
    Strings withOperatingSystem(const std::string& name) const;

    // JSDL's names, or "other".
    std::string architectureOf(std::string_view type) const;
    std::string operatingSystemOf(std::string_view type) const;

private:
    using Table = std::map<std::string, Strings>;

    Table architectures_;
    Table operatingSystems_;
};

}  // namespace gridgate::lsf
