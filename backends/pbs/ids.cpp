#include "backends/pbs/ids.h"

namespace gridgate::pbs {
namespace {

bool isDigits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool isReservationNumber(std::string_view text) {
    return text.find_first_of("RSM") == 0 && isDigits(text.substr(1));
}

// A container's name may start with a digit, but a number such as 1.5 is no id.
bool endsInServer(std::string_view id) {
    const size_t dot = id.find('.');
    return dot != std::string_view::npos && madeOf(id.substr(dot + 1), "._-@:") && !isDigits(id.substr(dot + 1));
}

}  // namespace

bool isJobId(std::string_view text) {
    const std::string number = withoutServer(text);
    const size_t bracket = number.ends_with(']') ? number.find('[') : std::string::npos;
    return isDigits(number.substr(0, bracket)) && madeOf(number, "[]") && endsInServer(text);
}

bool isArrayId(std::string_view id) {
    return withoutServer(id).ends_with("[]");
}

std::optional<int64_t> indexIn(std::string_view id) {
    const std::string number = withoutServer(id);
    const size_t open = number.find('[');
    if (open == std::string::npos || !number.ends_with(']')) return std::nullopt;
    return parseNumber(number.substr(open + 1, number.size() - open - 2));
}

bool isReservationId(std::string_view text) {
    return isReservationNumber(withoutServer(text)) && endsInServer(text);
}

std::string withoutServer(std::string_view id) {
    return std::string(id.substr(0, id.find('.')));
}

bool isReservationQueue(std::string_view queue, const Settings& settings) {
    return isReservationNumber(queue) && !isAmong(queue, settings.queues) && queue != settings.defaultQueue;
}

}  // namespace gridgate::pbs
