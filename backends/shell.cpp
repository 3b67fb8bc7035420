#include "backends/shell.h"

namespace gridgate::shell {

std::string quote(std::string_view text) {
    constexpr size_t kLongestLine = 1000;
    std::string word = "'";
    size_t lineStart = 0;
    for (const char c : text) {
        const bool continuesCharacter = (c & 0xC0) == 0x80;
        if (word.size() - lineStart > kLongestLine && !continuesCharacter) {
            word += "'\\\n'";
            lineStart = word.size();
        }
        switch (c) {
        case '\'': word += R"('\'')"; break;
        case '\n': word += R"('"$gg_nl"')"; break;
        default: word += c;
        }
    }
    return word + "'";
}

std::string commandLine(const Strings& arguments) {
    Strings quoted;
    for (const std::string& argument : arguments) {
        quoted.push_back(madeOf(argument, "-_./:=,@+") ? argument : quote(oneLine(argument)));
    }
    return join(quoted, " ");
}

}  // namespace gridgate::shell
