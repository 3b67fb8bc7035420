// The names that a CA may sign, from a signing_policy file as IGTF ships them:
//
//   access_id_CA   X509    '/C=PL/O=GRID/CN=Polish Grid CA'
//   pos_rights     globus  CA:sign
//   cond_subjects  globus  '"/C=PL/O=GRID/*" "/O=Other/CN=A Name"'
#pragma once

#include <filesystem>

#include "model/text.h"

namespace gridgate {

class SigningPolicy {
public:
    // Takes what the file says of that CA. If it says nothing, the CA may sign nothing. Throws an Error that names the
    // file if its form is wrong.
    SigningPolicy(std::string_view text, const std::string& authority, const std::filesystem::path& file);

    bool allows(const std::string& subject) const;

private:
    Strings patterns_;  // for fnmatch()
};

}  // namespace gridgate
