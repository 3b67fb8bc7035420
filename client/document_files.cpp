#include "client/document_files.h"

#include <unistd.h>

#include "model/error.h"
#include "system/descriptor.h"

namespace gridgate::client {

std::string readInput(const std::string& file) {
    return file == "-" ? Descriptor(::dup(STDIN_FILENO)).readToEnd("standard input") : readFile(file);
}

void aboutFile(const std::string& file, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable || error.kind() == ErrorKind::NotFound ||
            error.kind() == ErrorKind::NotAuthorized) {
            throw;
        }
        std::vector<Problem> named;
        for (Problem problem : error.problems()) {
            if (file.empty()) problem.line = 0;
            named.push_back({describe(problem, file == "-" ? "standard input" : file)});
        }
        throw Error(error.kind(), named);
    }
}

}  // namespace gridgate::client
