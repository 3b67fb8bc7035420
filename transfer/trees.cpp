#include "transfer/trees.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "model/json.h"
#include "model/path_patterns.h"
#include "model/url.h"
#include "system/confined.h"
#include "system/posix_system.h"
#include "transfer/endpoint.h"
#include "transfer/steps.h"

namespace gridgate::transfer {
namespace {

using std::filesystem::path;

constexpr size_t kMostFiles = 1'000'000;
constexpr int kDeepest = 100;

// Lists a folder, by its path from the top of a tree.
using Lister = std::function<std::vector<FileEntry>(const path&)>;

// Files and folders, by their paths from the top.
using Tree = std::map<std::string, FileType>;

// Adds what matches the rest of a pattern in `folder`, and all that is below each match.
void addMatches(const Lister& list, const path& folder, path::iterator pattern, path::iterator end, Tree& tree) {
    if (std::distance(folder.begin(), folder.end()) > kDeepest)
        fail(ErrorKind::TooLarge, "its folders are over {} deep", kDeepest);
    for (const FileEntry& entry : list(folder)) {
        if (pattern != end && !matchesWildcards(entry.name, *pattern)) continue;
        const path::iterator rest = pattern == end ? end : std::next(pattern);
        if (rest == end) tree[folder / entry.name] = entry.type;
        if (tree.size() > kMostFiles) fail(ErrorKind::TooLarge, "it has over {} files", kMostFiles);
        if (entry.type == FileType::folder) addMatches(list, folder / entry.name, rest, end, tree);
    }
}

// All of the folder if the pattern is empty.
Tree treeOf(const Lister& list, const path& pattern) {
    Tree tree;
    addMatches(list, "", pattern.begin(), pattern.end(), tree);
    if (tree.empty() && !pattern.empty()) fail(ErrorKind::NotFound, "nothing matches {}", excerpt(pattern.native()));
    return tree;
}

// The rest of the path from its first wildcard on. Empty if it has none.
path wildPartOf(const path& whole) {
    path rest;
    for (const path& name : whole) {
        if (!name.empty() && (!rest.empty() || hasWildcard(name.native()))) rest /= name;
    }
    return rest;
}

// A path in a job's folder, which is one file, or else a tree.
struct LocalSource {
    ConfinedPath top;
    std::optional<Tree> tree;

    explicit LocalSource(const ConfinedPath& place) : top(place) {
        bool isFolder = false;
        try {
            confined::open(place, O_PATH);
            return;
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            isFolder = error.kind() == ErrorKind::Invalid && isListable(place);
        }
        if (!isFolder && !hasWildcard(place.relative.native())) return;  // the step says what is wrong
        if (!isFolder) top.relative = beforeWildcards(place.relative);
        tree = treeOf(
            [&](const path& folder) {
                return confined::list({top.folder, top.relative / folder});
            },
            isFolder ? "" : wildPartOf(place.relative));
    }

    static bool isListable(const ConfinedPath& place) {
        try {
            confined::list(place);
            return true;
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            return false;
        }
    }
};

// The URL of something below a folder's.
Remote below(Remote folder, const path& name) {
    const size_t query = std::min(folder.url.find('?'), folder.url.size());
    folder.url.insert(query, (folder.url[query - 1] == '/' ? "" : "/") + percentEncoded(name.native()));
    return folder;
}

// Calls `adapt` with a copy of the order for each file that is not done yet, and carries that out.
void forEachFile(const Order& order, const Tree& tree, const std::function<void(const path&, Order&)>& adapt) {
    PosixSystem system;
    const std::string journal = order.journal + "-tree";
    const Strings noted = words(system.read(journal).value_or(""));
    const std::string done = noted.size() == 2 && noted[0] == order.label ? percentDecoded(noted[1]) : "";
    Moment lastNote = system.steadyNow();
    for (auto at = tree.upper_bound(done); at != tree.end(); ++at) {
        const std::string& name = at->first;
        if (at->second != FileType::file) continue;
        Order one = order;
        one.label += fmt::format("_{:x}", std::hash<std::string>()(name));
        adapt(name, one);
        try {
            carryOutForOneFile(one);
        } catch (const ServerBusy&) {
            throw;
        } catch (const Error& error) {
            fail(error.kind(), "{}: {}", excerpt(name), error.what());
        }
        // Only overwriting does no harm when it is repeated.
        if (order.creation == CreationFlag::overwrite && system.steadyNow() - lastNote < Seconds(1)) continue;
        system.write(journal, fmt::format("{} {}", order.label, percentEncoded(name)));
        lastNote = system.steadyNow();
    }
    for (const auto& [name, type] : tree) {
        if (type == FileType::other)
            fail(ErrorKind::Invalid, "{} is neither a file nor a folder; all else was moved", excerpt(name));
    }
}

// Brings a tree into the folder that the order names. `locate` says where each file comes from.
void bring(const Order& order, const Tree& tree, const std::function<void(const path&, Order&)>& locate) {
    const path top = beforeWildcards(order.file);
    confined::makeFolder({order.folder, top});
    for (const auto& [name, type] : tree) {
        if (type == FileType::folder) confined::makeFolder({order.folder, top / name});
    }
    forEachFile(order, tree, [&](const path& name, Order& one) {
        one.file = (top / name).lexically_normal();
        locate(name, one);
    });
}

void bringOne(Order order, const path& source) {
    if (order.isFolder) order.file = (order.file / source.filename()).lexically_normal();
    carryOutForOneFile(order);
}

void take(const Order& order) {
    const Place& place = order.from.at(0);
    const LocalSource source({place.folder, place.file});
    if (!source.tree) return bringOne(order, place.file);
    bring(order, *source.tree, [&](const path& name, Order& one) {
        one.from = {{place.folder, source.top.relative / name}};
    });
}

void fetchTree(const Order& order, const Remote& top, const path& pattern) {
    const auto list = [&](const path& folder) {
        const auto entries = endpointFor(below(top, folder.empty() ? folder : folder / ""), order.policy)->list();
        if (!entries) fail(ErrorKind::NotFound, "there is no such folder");
        return *entries;
    };
    bring(order, treeOf(list, pattern), [&](const path& name, Order& one) { one.remote = below(top, name); });
}

void fetch(const Order& order) {
    const ParsedUrl url = parseUrl(order.remote.url);
    const bool canList = url.scheme == "file" || url.scheme == "ftp" || url.scheme == "sftp";
    if (canList &&
        (url.path.ends_with('/') || (url.scheme == "file" && endpointFor(order.remote, order.policy)->list())))
        return fetchTree(order, order.remote, wildPartOf(order.file));
    const path pattern = wildPartOf(url.path);
    if (!canList || pattern.empty()) return bringOne(order, url.path);
    if (url.scheme == "file" ? endpointFor(order.remote, order.policy)->size().has_value() : !contains(url.path, "*"))
        return bringOne(order, url.path);

    Remote top = order.remote;
    for (auto names = std::distance(pattern.begin(), pattern.end()); names > 0; --names)
        top.url.erase(top.url.rfind('/'));
    fetchTree(order, top, pattern);
}

void send(Order order) {
    const LocalSource source({order.folder, order.file});
    if (source.tree) {
        if (std::ranges::all_of(*source.tree, [](const auto& entry) { return entry.second == FileType::folder; }))
            fail(ErrorKind::NotFound, "it has no files to send");
        return forEachFile(order, *source.tree, [&](const path& name, Order& one) {
            one.file = source.top.relative / name;
            one.remote = below(order.remote, name);
        });
    }
    // The reader has added the file's name to a folder's URL, unless that name looked like a pattern.
    if (order.remote.url.ends_with('/') && !contains(order.remote.url, "?"))
        order.remote = below(order.remote, path(order.file).filename());
    carryOutForOneFile(order);
}

// A folder's own entry comes before those in it, so backwards it is empty when its turn comes.
void remove(const Order& order) {
    std::optional<LocalSource> source;
    try {
        source.emplace(ConfinedPath{order.folder, order.file});
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        return;
    }
    if (!source->tree) return carryOutForOneFile(order);
    for (auto at = source->tree->rbegin(); at != source->tree->rend(); ++at)
        confined::removeExisting({order.folder, source->top.relative / at->first});
    if (source->top.relative == order.file && order.file != ".") confined::removeExisting(source->top);
}

}  // namespace

void carryOut(const Order& order) {
    // Where the job has no folder there is nothing to share, and where the share has no locks nothing can be done.
    const Descriptor turn(
        order.takesTurns ? ::open((order.journal + "-lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1);
    if (turn) TEMP_FAILURE_RETRY(::flock(turn.get(), LOCK_EX));
    switch (order.task) {
    case Task::Fetch: return fetch(order);
    case Task::Take: return take(order);
    case Task::Send: return send(order);
    case Task::Remove: return remove(order);
    default: return carryOutForOneFile(order);
    }
}

}  // namespace gridgate::transfer
