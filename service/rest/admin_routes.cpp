// The routes that manage the service and its people, and those of a caller's delegation.
#include <unistd.h>

#include "forms/json_value.h"
#include "service/rest/message.h"

namespace gridgate::rest {
namespace {

struct NoOrder {
    static void members(auto& /*self*/, auto&& /*visit*/) {}
};

// An empty body stands for an empty object.
template <class Order, class Act>
http::Step withOrder(const Message& message, api::Operation operation, Act act) {
    return message.withBody(operation, [&message, act](const std::string& body) -> http::Step {
        const forms::JsonTree tree = forms::parseJson(trim(body).empty() ? "{}" : body, message.site.nesting);
        return act(forms::readRecord<Order>({tree, "this request"}));
    });
}

}  // namespace

http::Step postAcceptance(const Message& message, const NoQuery& /*query*/, bool isAccepting) {
    return withOrder<DrainScope>(
        message, api::Operation::StopAcceptingNewActivities, [&message, isAccepting](const DrainScope& scope) {
            return recordResponse(message.api.administration.setAccepting(message.call, isAccepting, scope));
        });
}

http::Step getBans(const Message& message, const NoQuery& /*query*/) {
    return jsonResponse(message.api.people.bans(message.call));
}

http::Step postBan(const Message& message, const NoQuery& /*query*/) {
    return withOrder<BanOrder>(message, api::Operation::Ban, [&message](const BanOrder& order) {
        return recordResponse(message.api.people.ban(message.call, order));
    });
}

http::Step postUnban(const Message& message, const NoQuery& /*query*/) {
    return withOrder<NamedOrder>(message, api::Operation::Unban, [&message](const NamedOrder& order) {
        return jsonResponse(message.api.people.unban(message.call, order.name));
    });
}

http::Step getLeases(const Message& message, const NoQuery& /*query*/) {
    return jsonResponse(message.api.people.leases(message.call));
}

http::Step postFree(const Message& message, const NoQuery& /*query*/) {
    return withOrder<NamedOrder>(message, api::Operation::FreeLease, [&message](const NamedOrder& order) {
        return recordResponse(message.api.people.freeLease(message.call, order.name));
    });
}

http::Step getBackup(const Message& message, const NoQuery& /*query*/) {
    const auto copy = std::make_shared<Descriptor>(message.api.administration.backUp(message.call));
    const auto nextPiece = [copy]() -> std::optional<std::string> {
        std::string bytes(kMiB, '\0');
        const ssize_t count = ::read(copy->get(), bytes.data(), bytes.size());
        if (count < 0) failWithErrno("read", "the backup");
        return count == 0 ? std::nullopt : std::optional(bytes.substr(0, count));
    };
    return http::Response{.contentType = kFileType, .pieces = nextPiece};
}

http::Step postReload(const Message& message, const NoQuery& /*query*/) {
    return withOrder<NoOrder>(message, api::Operation::Reload, [&message](NoOrder) {
        return jsonResponse(message.api.administration.reload(message.call));
    });
}

http::Step postProxyRequest(const Message& message, const NoQuery& /*query*/) {
    return withOrder<NoOrder>(message, api::Operation::RequestProxy, [&message](NoOrder) {
        return recordResponse(message.api.people.requestProxy(message.call));
    });
}

http::Step putDelegation(const Message& message, const NoQuery& /*query*/) {
    return withOrder<DelegationOffer>(message, api::Operation::Delegate, [&message](const DelegationOffer& offer) {
        return recordResponse(message.api.people.delegate(message.call, offer));
    });
}

http::Step getDelegation(const Message& message, const NoQuery& /*query*/) {
    return recordResponse(message.api.people.delegation(message.call));
}

http::Step deleteDelegation(const Message& message, const NoQuery& /*query*/) {
    return recordResponse(message.api.people.removeDelegation(message.call));
}

}  // namespace gridgate::rest
