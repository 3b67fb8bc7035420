// The jobs that one JobDefinition stands for: the members of its Parameter Sweep or of its Array, or else itself.
// Members are counted without being made. Threads may share it.
#pragma once

#include <functional>

#include "jsdl/file_sweep.h"
#include "jsdl/sweep_function.h"
#include "jsdl/sweep_parameter.h"
#include "model/job_request.h"
#include "model/member_numbers.h"

namespace gridgate::jsdl {

class Sweep {
public:
    // Throws Error if a Sweep element is wrong. The job itself is not read yet.
    Sweep(xml::Element definition, const Strings& ignoredNamespaces);

    static bool isIn(const xml::Element& definition);

    // Those that its Members element has chosen, or else all.
    const MemberNumbers& numbers() const { return numbers_; }
    int64_t size() const { return numbers_.size(); }

    // Throws Error if it has too many members, or they are too large in all.
    void checkSize(int64_t most) const;

    // `number` must be one of numbers().
    xml::Element member(int64_t number) const;

    // Reads each member and gives it to `use`. An Error from either gets its line, and says which member it is about.
    void forEachRequest(const std::function<void(int64_t number, JobRequest)>& use) const;

private:
    struct Assignment {
        std::vector<SweepParameter> parameters;
        std::vector<FileToken> tokens;
        std::optional<SweepFunction> function;
    };

    // A Sweep element.
    struct Level {
        std::vector<Assignment> assignments;
        std::vector<Level> inner;
        int64_t sizeOfInner = 1;
        int64_t size = 0;
    };

    void readLevels();
    void readArray();
    void choose(const xml::Element& members);
    Level readLevel(xml::Reader& reader, const xml::Element& element, xml::XPath& xpath);
    Assignment readAssignment(xml::Reader& reader, const xml::Element& element, xml::XPath& xpath);
    static int64_t count(std::vector<Level>& levels, const std::vector<SweepParameter>& outer);

    xml::Element job_;  // without the Sweep elements and Members
    Strings ignored_;
    std::vector<Level> levels_;
    int64_t parameters_ = 0;
    int64_t longestValues_ = 0;        // the most that they can add to a member, in bytes
    std::vector<FileToken> defaults_;  // the tokens that have a usual value
    MemberNumbers numbers_ = MemberNumbers::upTo(1);
    bool isSweep_ = false;
    int line_ = 0;
};

}  // namespace gridgate::jsdl
