// The file that a URL names. A failure is an Error, which is Unavailable only if it may pass, and does not show the
// URL.
#pragma once

#include <functional>
#include <memory>

#include "model/file_entry.h"
#include "system/descriptor.h"
#include "transfer/allow_list.h"

namespace gridgate::transfer {

// What shows that a file has not changed. Either is -1 if it is unknown.
struct Version {
    int64_t size = -1;
    int64_t modified = -1;

    bool operator==(const Version&) const = default;
};

class Endpoint {
public:
    using Receiver = std::function<void(const Version& whole, std::string_view bytes)>;

    virtual ~Endpoint() = default;

    // Nothing if there is no such file. Only where it can be appended to is the number certain.
    virtual std::optional<int64_t> size() = 0;

    // What is in it. Nothing if it is no folder, or is on a kind of server that cannot list one.
    virtual std::optional<std::vector<FileEntry>> list() = 0;

    // Throws an Invalid Error if it cannot start at that offset.
    virtual void read(int64_t offset, const Receiver& receive) = 0;

    // Sends a file's bytes from `offset` up to `end`. Not every kind of server can refuse to overwrite.
    virtual void write(const Descriptor& file, int64_t offset, int64_t end, CreationFlag creation) = 0;

    // What the server has said of the whole file's checksum, after the last read() or write(). See checksums.h.
    virtual std::string digest() const { return ""; }
};

// Throws Error if the URL is not allowed.
std::unique_ptr<Endpoint> endpointFor(const Remote& remote, const Policy& policy);

std::unique_ptr<Endpoint> fileEndpoint(const ParsedUrl& url, const Policy& policy);
std::unique_ptr<Endpoint> networkEndpoint(const ParsedUrl& url, const Remote& login, const Policy& policy);

}  // namespace gridgate::transfer
