// A FileSweep: the parameter of a sweep that replaces tokens in a member's input files.
#pragma once

#include "xml/reader.h"

namespace gridgate::jsdl {

// One token in one file.
struct FileToken {
    std::string file;
    std::string token;
    std::optional<std::string> usual;  // its value in the members that do not assign it
    int line;

    // What tells a member of the token's value, as a child of its JobDescription.
    xml::Element substitution(const std::string& value) const;

    bool isSameAs(const FileToken& other) const { return file == other.file && token == other.token; }
};

// Each of its tokens in each of its files. Throws Error if it lacks either.
std::vector<FileToken> readFileSweep(xml::Reader& reader, const xml::Element& element);

}  // namespace gridgate::jsdl
