// The options of qsub and qrsub, which share a syntax. Each value is checked, and no resource is asked for twice.
#pragma once

#include "backends/translator.h"

namespace gridgate::gridengine {

// Methods throw an Error about the element that they are given.
class Options {
public:
    void add(Strings option) { options_.push_back(std::move(option)); }

    // These three add nothing for an empty value.
    void addName(const std::string& flag, const std::string& value, std::string_view element);
    void addResource(const std::string& name, const std::string& value, std::string_view element);
    void addPlaces(const std::string& queues, const std::set<std::string>& hosts);

    // After all of the service's own, so that it can be refused for repeating one.
    void addNative(const NativeOption& native);

    Strings arguments() const;
    std::string directives() const;

private:
    void claimResource(const std::string& name, std::string_view element);
    std::string claimResources(const std::string& list, const NativeOption& native);
    bool has(std::string_view flag) const;

    std::vector<Strings> options_;
    std::vector<Strings> native_;
    Strings nativeFlags_;
    std::map<std::string, std::string> resources_;  // to the element that asked
};

// "512M", rounded up.
std::string megabytes(Bytes size);

// Whether a job may give the name as a NodeProperty.
bool isNodeProperty(std::string_view name);

}  // namespace gridgate::gridengine
