// The grid-mapfile, and the list of bans, which is the same without accounts. docs/site.md has the format.
#pragma once

#include "model/error.h"
#include "model/text.h"

namespace gridgate {

struct MapLine {
    std::string name;     // in its comparable form
    std::string account;  // a pool's starts with a dot
};

struct MapFile {
    std::vector<MapLine> lines;
    std::vector<Problem> problems;  // one for each line that could not be read
};

enum class MapKind { Accounts, Bans };

MapFile parseMapFile(std::string_view text, MapKind kind);

// The same text for all the ways of writing one identity or attribute.
std::string comparableName(std::string_view name);

// Such as "/CN=Name". No value can pass for two parts.
std::string certificateNamePart(std::string_view type, std::string_view value);

// Whether a line of the gridmap could start with it.
bool isMapName(std::string_view name);

// A VOMS attribute or a token's group, or a pattern of them.
bool isAttribute(std::string_view name);

// Whether the attribute is that name, or matches it. Both may be in any spelling.
bool coversAttribute(std::string_view name, std::string_view attribute);

// As against an attribute, a group or a pattern.
bool isIdentity(std::string_view name);

// Whether a line's account is that account, or a pool that has it.
bool coversAccount(std::string_view mapped, std::string_view account);

}  // namespace gridgate
