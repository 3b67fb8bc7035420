#include "support/property.h"

#include <rapidcheck.h>

#include "model/text.h"

namespace gridgate::test {

bool forAllTexts(const Strings& pieces, const std::function<bool(const std::string&)>& holds) {
    return rc::check([&] { return holds(join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "")); });
}

bool forAllNumbers(int64_t least, int64_t limit, const std::function<bool(int64_t)>& holds) {
    return rc::check([&] { return holds(*rc::gen::inRange(least, limit)); });
}

bool forAllSeeds(const std::function<bool(int64_t)>& holds) {
    return rc::check(
        [&] { return holds(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::inRange<int64_t>(0, INT32_MAX)))); });
}

const Strings& awkwardPieces() {
    static const Strings pieces = {"a", " ", "\t",   "\n", "\r",  "'", "\"",   "\\",        "$",
                                   "(", ")", "$(x)", "`",  "*",   "!", "#",    "# @ queue", "\n# @ class = x\n",
                                   "=", "-", "<",    "&",  "]]>", "é", "日本", "😀",         std::string(700, 'w')};
    return pieces;
}

}  // namespace gridgate::test
