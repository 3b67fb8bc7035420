// The documents that the client sends: read from files, or made from flags. Bad input is thrown as Error.
#pragma once

#include <functional>
#include <optional>

#include "model/text.h"
#include "xml/element.h"

namespace gridgate::client {

// Sizes, times and durations are as the user typed them.
struct JobFlags {
    std::string name;
    std::string queue;
    std::string reservation;
    std::optional<int64_t> cpus;
    std::string memory;
    std::string time;
    bool rerunnable = false;
    std::string notify;
    Strings labels;    // NAME=VALUE
    std::string host;  // no flag sets it; the self-test does
};

struct ReservationFlags {
    std::string name;
    std::string start;
    std::string end;
    std::string duration;
    std::optional<int64_t> slots;

    bool any() const { return !(name + start + end + duration).empty() || slots; }
};

xml::Element jobFromCommand(const Strings& command);

// What a flag says replaces what the document says.
void applyFlags(xml::Element& jobDefinition, const JobFlags& flags);

// A command is taken for one process, which can use only the CPUs of its own host.
void preferOneHost(xml::Element& jobDefinition);

// A sweep would in turn replace what the flag put there.
void checkFlagsAreNotSwept(const xml::Element& jobDefinition, const JobFlags& flags);

// Adds a DataStaging for a file that is to be uploaded, unless there is one.
void awaitUpload(xml::Element& jobDefinition, const std::string& name);

xml::Element reservationFromFlags(const ReservationFlags& flags);

}  // namespace gridgate::client
