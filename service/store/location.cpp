#include "service/store/location.h"

#include <fmt/core.h>
#include <sys/statfs.h>

namespace gridgate {
namespace {

// By the type that statfs() gives.
constexpr std::pair<uint32_t, const char*> kNetworkFileSystems[] = {
    {0x6969, "NFS"},      {0x517B, "SMB"},        {0xFF534D42, "SMB"},    {0xFE534D42, "SMB"},   {0x0BD00BD0, "Lustre"},
    {0x47504653, "GPFS"}, {0x19830326, "BeeGFS"}, {0x00C36400, "CephFS"}, {0xAAD7AAEA, "PanFS"}, {0x5346414F, "AFS"},
    {0x6B414653, "AFS"},  {0x01021997, "9P"},     {0x7461636F, "OCFS2"},  {0x01161970, "GFS2"},  {0x65735546, "FUSE"}};

}  // namespace

std::optional<std::string> whyUnfitForStore(const std::filesystem::path& folder) {
    struct statfs system {};
    for (std::filesystem::path path = folder; ::statfs(path.c_str(), &system) != 0; path = path.parent_path()) {
        if (!path.has_relative_path()) return std::nullopt;
    }
    for (const auto& [type, name] : kNetworkFileSystems) {
        if (type != static_cast<uint32_t>(system.f_type)) continue;
        return fmt::format(
            "{} is on {}, where SQLite is not safe; put state_dir on a local disk, and only jobs_dir on the network "
            "file system",
            folder.native(), name);
    }
    return std::nullopt;
}

}  // namespace gridgate
