// JSDL's names for architectures and operating systems, against the spellings in a site's Arch and OpSys.
#pragma once

#include "config/settings.h"

namespace gridgate::loadleveler {

class PlatformNames {
public:
    // The built-in spellings, with the site's own in place of any that it names.
    static PlatformNames architectures(const LoadLevelerSettings& settings);
    static PlatformNames operatingSystems(const LoadLevelerSettings& settings);

    // Throws an Error that says which setting to extend.
    const Strings& spellingsOf(const std::string& jsdlName) const;

    // In lower case. A spelling that is in no table stands for itself.
    std::string jsdlName(std::string_view spelling) const;

private:
    using Table = std::map<std::string, Strings>;

    PlatformNames(std::string_view element, std::string_view setting, Table builtIn, const Table& site);

    std::string_view element_;
    std::string_view setting_;
    Table table_;
};

}  // namespace gridgate::loadleveler
