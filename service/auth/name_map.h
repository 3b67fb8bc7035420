// Finds an identity's line in a gridmap or a list of bans. Threads may share it.
#pragma once

#include <unordered_map>

#include "config/map_file.h"
#include "service/auth/identity.h"
#include "system/system.h"

namespace gridgate {

class NameMap {
public:
    NameMap() = default;

    // Throws an Error that names each bad line.
    NameMap(std::string_view text, MapKind kind, const Path& file);
    explicit NameMap(std::vector<MapLine> lines);

    // The line for the identity itself, then for each of its attributes, then a pattern for the identity. Or null.
    const MapLine* find(const Identity& identity) const;

    // Each line that find() could give for an identity of this name, whatever its attributes are.
    std::vector<const MapLine*> possibleFor(const std::string& identity) const;

    const std::vector<MapLine>& lines() const { return lines_; }

private:
    std::vector<MapLine> lines_;
    std::unordered_map<std::string, size_t> identities_;
    std::vector<size_t> rules_;  // the other lines
};

}  // namespace gridgate
