// Which VO and which roles a proven identity has.
#pragma once

#include "config/settings.h"
#include "service/auth/identity.h"

namespace gridgate {

// The credential's attributes count first, in its own order, since they say whom the person is acting for now. Then
// comes the identity. Where several VOs match one of these, the longest of their members' names wins.
Membership membershipOf(const Identity& identity, const Vos& vos);

bool hasRole(const Strings& role, const Identity& identity, const Membership& membership);

// The identity with the one attribute that its membership has kept.
Identity submitterOf(const std::string& name, const Membership& membership);

}  // namespace gridgate
